/* Samples that are kept as small as can be, for the times when copies of stacks find no room. */
#ifndef RECORD_STANDBY_SPARES_H
#define RECORD_STANDBY_SPARES_H

#include <linux/perf_event.h>

#include "perfdata/record.h"

/*
 * For a ring of `size` bytes, beside the event `copies`. Only if we unwind may a sample have both a
 * chain and a copy, since perf would show one after the other.
 */
struct perf_event_attr spares_event(struct perf_event_attr copies, size_t size, bool is_unwound);
/* Gives a spare the fields of `copies`. The result lies in `room`. */
struct record spares_widen(const struct perf_event_attr *spares,
                           const struct perf_event_attr *copies, const struct record *spare,
                           struct buffer *room);

#endif
