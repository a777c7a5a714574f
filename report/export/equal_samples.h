/* Cuts heavy samples into pieces, so that a reader that only counts them gets our shares too. */
#ifndef REPORT_EXPORT_EQUAL_SAMPLES_H
#define REPORT_EXPORT_EQUAL_SAMPLES_H

#include "report/profile.h"

struct timed_samples {
    struct timed_sample *items;
    size_t count;
    size_t capacity;
};

/* The period of a piece. */
uint64_t equal_samples_size(const struct profile *profile);

/* Appends the pieces of one thread's samples. They add up exactly, and none lies after `until`. */
void equal_samples_cut(const struct timed_samples *samples, uint64_t size, int64_t until,
                       struct timed_samples *pieces);

#endif
