/*
 * The kernel samples more often than the sampler can, so that it meets brief threads too. Many
 * tools only count samples, so those that are kept must stand for as much time as the sampler's.
 */
#ifndef RECORD_STANDBY_PACE_H
#define RECORD_STANDBY_PACE_H

#include "base/number_map.h"

struct pace {
    uint64_t weight;           /* of each sample that is kept */
    struct number_map credits; /* by tid: time that no such sample stands for yet */
};

/* For a sampler that was asked for this many samples a second. */
struct pace pace_begin(unsigned frequency);
/* Whether to keep a sample of the kernel's. Its `period` is at most the weight. */
bool pace_keeps(struct pace *pace, uint32_t tid, uint64_t period);
void pace_free(struct pace *pace);

#endif
