/* Reads one slice's samples, and turns their stacks into spots. Several threads do so at once. */
#ifndef REPORT_GATHERING_H
#define REPORT_GATHERING_H

#include "analysis/inventory.h"
#include "base/parallel.h"
#include "report/spots.h"
#include "report/threads.h"
#include "unwind/unwinder.h"

struct gathered_sample {
    struct thread_key thread;
    unsigned frame_count : 30; /* 0 if the user did not choose it */
    unsigned is_cut : 1;
    unsigned is_in_doubt : 1;
    uint64_t time;
    uint64_t weight;
};

struct gathered_slice {
    ARRAY(struct gathered_sample) samples;
    ARRAY(uint32_t) frames; /* the numbers of each sample's spots in turn, from its leaf outwards */
};

/* Fill in the first seven fields, and leave the rest zero. */
struct gathering {
    const struct scan *scan;
    const struct inventory *inventory;
    const struct sample_choice *choice;
    uint32_t event;
    struct sites *sites;
    struct spots *spots;
    struct warnings *warnings;

    struct unwinder *unwinders[PARALLEL_MAX_WORKERS];
    struct spot_finder *finders[PARALLEL_MAX_WORKERS];
};

/* Replaces what `out` holds. */
bool gather_slice(struct gathering *gathering, size_t worker, size_t slice,
                  struct gathered_slice *out, struct error *error);
/* Also warns of the stacks that could not be unwound. */
void gathering_finish(struct gathering *gathering);

#endif
