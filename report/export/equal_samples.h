/* Cuts heavy samples and joins light ones, so that a reader that only counts gets our shares too.
 */
#ifndef REPORT_EXPORT_EQUAL_SAMPLES_H
#define REPORT_EXPORT_EQUAL_SAMPLES_H

#include "report/profile.h"

typedef ARRAY(struct timed_sample) timed_samples;

/* The period of a piece. UINT64_MAX leaves the samples as they are. */
uint64_t equal_samples_size(const struct profile *profile);

/* Appends the pieces of one thread's samples. They add up exactly, and none lies after `until`. */
void equal_samples_cut(const timed_samples *samples, uint64_t size, int64_t until,
                       timed_samples *pieces);

#endif
