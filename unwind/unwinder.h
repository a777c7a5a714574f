/* A sample's frames, from a copied stack or a call chain, and whether they are all there. */
#ifndef UNWIND_UNWINDER_H
#define UNWIND_UNWINDER_H

#include "unwind/sites.h"

/* For one thread. Several may share their sites. */
struct unwinder;

NEVER_NULL struct unwinder *unwinder_create(struct sites *sites);
/* From now on, a caller that frame pointers skip is found, or else marked as unknown. */
void unwinder_mend_chains(struct unwinder *unwinder);
/* Warns of the stacks that any of them could not unwind. An unwinder may be NULL. */
void unwinders_finish(struct unwinder **unwinders, size_t count);

/* What a copied stack led through. */
struct unwound {
    bool has_generated_code;
    bool lacks_tables; /* since a file is missing or the CPU is unknown: another reader may do
                          better */
};

/* Sets the sample's `frames` and `is_cut`. Addresses at the end that are no code are dropped. */
struct unwound unwinder_read_frames(struct unwinder *unwinder, struct sample_walk *sample);

#endif
