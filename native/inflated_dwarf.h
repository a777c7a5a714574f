/*
 * Distributions compress their debug files, and libdw inflates every section with zlib, which takes
 * longer than all the rest of a report. This gives it a file in which that has been done.
 */
#ifndef NATIVE_INFLATED_DWARF_H
#define NATIVE_INFLATED_DWARF_H

#include "native/elf_file.h"

/* A file past either limit is left to libdw. */
#define INFLATED_MOST_SECTIONS 64u
#define INFLATED_MOST_GROWTH 32u

/*
 * Makes a file of the sections that say where code came from and how to unwind it, and sets only
 * its `elf`. False if none of them is compressed, or if one cannot be inflated.
 */
bool inflated_dwarf_open(struct elf_file *inflated, Elf *elf);

#endif
