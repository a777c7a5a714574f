/*
 * A function's unwinding data: parsed with libdw, checked, and freed of the addresses that it was
 * encoded for. One record may describe later functions too, up to the next such record.
 */
#ifndef UNWIND_FRAMES_H
#define UNWIND_FRAMES_H

#include <elfutils/libdw.h>

#include "analysis/target.h"
#include "base/buffer.h"

/* An FDE, with what it needs from its CIE. The instructions live in the dump. */
struct frame {
    uint32_t offset; /* in the function */
    uint32_t size;   /* not 0, and inside the code */
    uint32_t code_alignment;
    int32_t data_alignment;
    uint8_t return_register;
    uint8_t last_register; /* the highest that has a rule */
    bool is_signal_frame;
    bool uses_b_key; /* for aarch64's signed return addresses */
    bool signs_with_pc;
    struct cursor initial_instructions;
    struct cursor instructions;
};

/* Ascending and apart. */
struct frames {
    const struct frame *items;
    size_t count;
};

/* The most that one function's frames may take in an image. Real ones take a small part of it. */
static inline uint64_t frames_size_limit(uint32_t code_size)
{
    return 1024 + 4 * (uint64_t)code_size;
}

/* For one thread. It remembers what it has parsed, so destroy it before closing those dumps. */
struct frame_reader;

NEVER_NULL struct frame_reader *frame_reader_create(void);
void frame_reader_destroy(struct frame_reader *reader);

/*
 * The frames of `load`, which last until the next call. Invalid data gives none, with a warning
 * unless `warnings` is NULL.
 */
struct frames frames_read(struct frame_reader *reader, const struct dump *dump,
                          const struct dump_load *load, bool is_64_bit, struct warnings *warnings);

/* A function's frames as libdw takes them: in a file where the function is at address 0. */
struct frames_cfi {
    struct buffer file;
    Elf *elf;
    Dwarf_CFI *cfi;
};

/* False if there are no frames. Close it also then. */
bool frames_cfi_open(struct frames_cfi *table, const struct dump *dump, struct target target,
                     struct frames frames);
void frames_cfi_close(struct frames_cfi *table);

/* How to find the caller's frame from `size` bytes of code. Registers are DWARF's numbers. */
struct frame_row {
    uint32_t offset; /* in the function */
    uint32_t size;
    const char *cfa;   /* such as "r7+16" */
    const char *saved; /* such as "r6=[cfa-16] r16=[cfa-8]", or "" */
};

#define FRAME_MAX_ROWS 4096u /* libdw runs an FDE from its start for each row */

/* Calls `visit` for each row in turn. Returns false if some were left out. */
bool frames_for_each_row(const struct dump *dump, bool is_64_bit, struct frames frames,
                         void (*visit)(const struct frame_row *row, void *context), void *context);

#endif
