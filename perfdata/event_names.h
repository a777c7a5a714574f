/* What a recording calls its events. */
#ifndef PERFDATA_EVENT_NAMES_H
#define PERFDATA_EVENT_NAMES_H

#include "perfdata/recording.h"

/* Such as "cpu-clock:u". Free the result. */
NEVER_NULL char *event_name(const struct recording *recording, uint32_t event);
/* Whether its periods are nanoseconds. */
bool event_is_clock(const struct event *event);
/* Whether its type and configuration mean the same in any recording. */
bool event_has_fixed_number(const struct event *event);
bool event_excludes_kernel(const struct event *event, bool swap);
/* Whether its samples end with a VM state. */
bool event_has_states(const struct event *event, bool swap);
/* Whether it is the sampler's, and counts waiting threads too. */
bool event_counts_wall_time(const struct event *event, bool swap);
/* For such an event, a whole wait is stored as one sample. It counts as those that it saved. */
uint64_t event_samples_in(const struct event *event, uint64_t weight);

#endif
