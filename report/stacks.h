/* A sample's frames as a profile's locations. */
#ifndef REPORT_STACKS_H
#define REPORT_STACKS_H

#include "report/resolver.h"
#include "unwind/unwinder.h"

/* Twice what a sample can hold. Inlined calls could multiply that by a thousand. */
#define STACK_MAX_DEPTH 16384u

/* Fill in the first three fields, and leave the rest zero. Free `locations.items` when done. */
struct stack_reader {
    struct analysis *analysis;
    struct resolver *resolver;
    struct unwinder *unwinder;

    ARRAY(uint32_t) locations; /* of the last sample, from the leaf outwards; never empty */
    uint64_t samples_too_deep;
    uint64_t samples_in_doubt;
};

void stack_read(struct stack_reader *reader, struct sample_walk *sample);

#endif
