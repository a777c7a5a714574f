/* An ELF file, open for reading. It holds no descriptor, so thousands may be open. */
#ifndef NATIVE_ELF_FILE_H
#define NATIVE_ELF_FILE_H

#include <elfutils/libdw.h>
#include <gelf.h>
#include <sys/stat.h>

#include "analysis/build_id.h"
#include "base/array.h"
#include "base/error.h"

struct elf_extent {
    uint64_t offset;
    uint64_t size;
    uint64_t address;
};

/* All zeros is a closed file. */
struct elf_file {
    Elf *elf;
    char *path; /* NULL for the vDSO */
    void *copy; /* its bytes, unless they are mapped */
    struct stat status;
    struct build_id build_id;
    ARRAY(struct elf_extent) code;
};

/* Both leave the file closed when they fail. */
bool elf_file_open(struct elf_file *file, const char *path, struct error *error);
/* Reads little but its .eh_frame, and maps nothing, so the file may change. NULL if it has none. */
Dwarf_CFI *elf_file_open_frames(struct elf_file *file, const char *path);
/* The vDSO of this process. */
bool elf_file_open_vdso(struct elf_file *file);
void elf_file_close(struct elf_file *file);

/* The address that the file gives to the code at an offset. False if there is no code. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address);
/* NULL unless there is such a section, with contents. `elf` may be NULL. */
Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);
struct cursor elf_section_bytes(Elf *elf, const char *name);

#endif
