/* The little that the bridge asks of ELF files and objects. Nothing in them is trusted. */
#ifndef AGENTS_GDB_ELF_VIEW_H
#define AGENTS_GDB_ELF_VIEW_H

#include <stddef.h>

#include "agents/gdb/regions.h"

/* The values of up to `room` variables of this name, exported or not. Returns how many. */
size_t elf_find_variables(const char *path, const char *name, size_t least_size, uintptr_t *values,
                          size_t room);
/* Where an object's first code lies; empty if it has none. `bytes` is aligned. */
struct range elf_first_code(const void *bytes, size_t size);

/* Counts pieces of the code that an object holds. One that holds none has neither kind. */
struct arrival {
    size_t present, missing;
};

/* How much of an object's code is in memory, where the object says. `bytes` is aligned. */
struct arrival elf_code_arrival(const void *bytes, size_t size);

#endif
