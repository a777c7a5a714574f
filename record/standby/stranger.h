/* Makes up, from /proc, for the kernel's news of a process that was lost. */
#ifndef RECORD_STANDBY_STRANGER_H
#define RECORD_STANDBY_STRANGER_H

#include "perfdata/recording.h"

bool has_samplers_thread(uint32_t pid);
/* `maps` is the text of its /proc/PID/maps. */
bool stranger_has_sampler(uint32_t pid, const char *maps);

/*
 * Appends records of its name and its executable mappings, for the event of `layout`. It appends
 * none for a process that has ended, or that has the sampler.
 */
void stranger_describe(uint32_t pid, uint64_t time, const struct recording *layout,
                       struct buffer *records);

#endif
