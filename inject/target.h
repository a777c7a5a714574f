/* The machine that code is for. */
#ifndef INJECT_TARGET_H
#define INJECT_TARGET_H

#include "jitdump/dump.h"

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
