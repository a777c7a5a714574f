/* The machine that code is for. */
#ifndef ANALYSIS_TARGET_H
#define ANALYSIS_TARGET_H

#include "jitdump/dump.h"

#define MACHINE_LOONGARCH 258 /* which <elf.h> has only since glibc 2.36 */

/*
 * aarch64 may sign a return address in the bits that addresses leave free. A recording does not
 * say how many those are, so this is for the usual 48-bit address space.
 */
#define AARCH64_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

struct target {
    uint16_t machine; /* ELF's number, or EM_NONE */
    bool is_64_bit;
};

/* `architecture` is what `uname -m` says, or "". */
struct target target_of_architecture(const char *architecture);
/* What the dump says, and where that is silent, the architecture that it was recorded on. */
struct target target_of_dump(const struct dump *dump, const char *architecture);
/* As far as the dump alone tells. */
bool dump_is_64_bit(const struct dump *dump);

#endif
