/* A profile's samples, summed by stack within equal steps of time. */
#ifndef REPORT_PAGE_TICKS_H
#define REPORT_PAGE_TICKS_H

#include "base/buffer.h"
#include "report/profile.h"

/* Periods are written as multiples of `period_unit`. Returns a tick's length in nanoseconds. */
uint64_t put_ticks(struct buffer *out, const struct profile *profile, uint64_t period_unit);

#endif
