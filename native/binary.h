/* A program, library or image that was mapped. Each part of it is read when first needed. */
#ifndef NATIVE_BINARY_H
#define NATIVE_BINARY_H

#include "native/debug_info.h"
#include "native/file_search.h"
#include "native/symbols.h"

struct binary {
    const struct file_search *search;
    const struct mapped_file *mapped;
    struct elf_file file; /* closed if it was not found, and then nothing is known */
    struct elf_file debug_file;
    struct elf_file shared_debug_file;
    struct symbols symbols;
    struct symbols exports; /* read only if the symbols leave a gap, as in a stripped file */
    unsigned export_scans;
    bool is_image;
    struct string_set file_names;

    bool has_sought_debug_file;
    bool has_read_symbols;
    bool has_opened_dwarf;
    struct elf_file inflated, inflated_shared; /* what the two below read, if not the files */
    Dwarf *dwarf;
    Dwarf *shared_dwarf;
    struct debug_info *info;
    bool has_opened_eh_frame;
    Dwarf_CFI *eh_frame;
};

NEVER_NULL struct binary *binary_open(const struct file_search *search,
                                      const struct mapped_file *mapped, uint32_t pid);
void binary_close(struct binary *binary);
/* The slow part of that, once no more lines are needed. It leaves the files open. */
void binary_close_dwarf(struct binary *binary);

void binary_read_symbols(struct binary *binary);
/* `address` is as the file counts. NULL if there is none. */
const struct symbol *binary_symbol_at(struct binary *binary, uint64_t address);
/* Replaces `frames`. `offset` is in the file. Lines and inlined calls come only `with_source`. */
void binary_describe(struct binary *binary, uint64_t offset, bool with_source,
                     struct source_frames *frames);
/* How to unwind from there, or NULL. Free it before closing the binary. */
Dwarf_Frame *binary_frame_state(struct binary *binary, uint64_t offset);
/* The same, from .eh_frame alone. */
Dwarf_Frame *binary_eh_frame_state(struct binary *binary, uint64_t offset);

#endif
