/* The addresses at which logged functions start. All zeros is a set that is not being kept. */
#ifndef LIBJITWRITER_STARTS_H
#define LIBJITWRITER_STARTS_H

#include "libjitwriter/system.h"

struct jitw_starts {
    struct jitw_start_block *blocks; /* a hash table; NULL again once memory has run out */
    size_t capacity;
    size_t count;
};

/* Begins to keep the set, if there is memory for it. Until then, changes are ignored. */
JITW_INTERNAL void jitw_starts_begin(struct jitw_starts *starts);
/* Adds `address`, and takes out the others in these bytes. */
JITW_INTERNAL void jitw_starts_place(struct jitw_starts *starts, uintptr_t address, size_t size);
JITW_INTERNAL void jitw_starts_forget(struct jitw_starts *starts, uintptr_t address, size_t size);
JITW_INTERNAL bool jitw_starts_any(const struct jitw_starts *starts, uintptr_t address,
                                   size_t size);

#endif
