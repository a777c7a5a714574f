/* Numbers the places in code that stacks hold, without naming them. */
#ifndef REPORT_SPOTS_H
#define REPORT_SPOTS_H

#include <pthread.h>

#include "analysis/analysis.h"
#include "analysis/kernel_layout.h"
#include "analysis/sample_walk.h"

enum spot_kind {
    SPOT_LOGGED, /* in a dump or a perf map */
    SPOT_MAPPED,
    SPOT_KERNEL,
    SPOT_UNNAMED,
    SPOT_UNKNOWN,
};

/* One byte of one piece of code, and where the earliest sample met it. */
struct spot {
    enum spot_kind kind;
    uint32_t slice;
    uint64_t address;
    uint64_t offset; /* in the function or the file */
    union {
        const struct placement *placement;
        const struct mapping *mapping;
        const struct kernel_part *part; /* or NULL */
    };
};

struct spot_list {
    ARRAY(struct spot) list;
};

/* Fill in the first three fields, and leave the rest zero. */
struct spots {
    const struct timeline *timeline;
    const struct kernel_layout *kernel;
    pthread_mutex_t lock;

    struct number_map numbers; /* a spot's number is that of its entry */
    struct spot_list fresh;    /* those with the highest numbers */
};

/* Exchanges `out` for the spots that are new since the last call. No finder may be at work. */
void spots_take_fresh(struct spots *spots, struct spot_list *out);
void spots_free(struct spots *spots);

/* For one thread, which must take its slices in order. Free it with free(). */
NEVER_NULL struct spot_finder *spot_finder_create(struct spots *spots);
/* Stores a number for each of the sample's frames. Returns whether its leaf is in doubt. */
bool spots_find(struct spot_finder *finder, const struct sample_walk *sample, uint32_t slice,
                uint32_t *numbers);

#endif
