/* A sample's stack, from whatever it holds: a call chain, a copied stack, branches, an address. */
#ifndef REPORT_STACKS_H
#define REPORT_STACKS_H

#include "report/inventory.h"
#include "report/resolver.h"

/* Twice what a sample can hold. Inlined calls could multiply that by a thousand. */
#define STACK_MAX_DEPTH 16384u

/* Fill in the first four fields, and leave the rest zero. Free `locations.items` when done. */
struct stack_reader {
    struct analysis *analysis;
    const struct inventory *inventory;
    struct resolver *resolver;
    uint16_t machine; /* of the recorded kernel */

    ARRAY(uint32_t) locations; /* of the last sample, from the leaf outwards; never empty */
    size_t depth;              /* of the last sample, with its inlined calls */
    uint64_t samples_too_deep;
    uint64_t samples_in_doubt;
    uint64_t samples_not_unwound;
    uint64_t samples_with_long_expression;
};

struct timed_sample {
    struct sample fields;
    uint16_t misc;
    uint32_t process; /* or NO_INDEX */
    uint64_t time;
};

void stack_read(struct stack_reader *reader, const struct timed_sample *sample);

#endif
