/* Makes a logged object fit for libdw. */
#ifndef JITDUMP_OBJECT_RELOCATION_H
#define JITDUMP_OBJECT_RELOCATION_H

#include <libelf.h>
#include <stdbool.h>

/*
 * Applies the relocations of the debug sections, and hides every section that could make libdw
 * open a file or decompress. `elf` is over `size` writable bytes. Returns NULL, or what is wrong.
 */
const char *object_prepare_dwarf(Elf *elf, size_t size, bool *has_dwarf);

#endif
