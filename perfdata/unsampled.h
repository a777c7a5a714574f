/*
 * The CPU time that a command used and that no sample stands for. It follows the string of the
 * architecture's feature, where perf ignores it and `perf inject` keeps it. A feature of its own
 * would crash `perf inject`. It is a tag and the two times, of 8 bytes each, then the cause and a
 * NUL.
 */
#ifndef PERFDATA_UNSAMPLED_H
#define PERFDATA_UNSAMPLED_H

#include "perfdata/recording.h"

struct unsampled {
    uint64_t missed_time;  /* in nanoseconds; 0 if the recording tells of none */
    uint64_t sampled_time; /* 0 too if nothing was measured */
    const char *cause;
};

/* Whether it is enough to tell the user of. */
bool unsampled_is_notable(struct unsampled unsampled);
/* The cause lasts as long as the recording. */
struct unsampled unsampled_read(const struct recording *recording);
/* Adds it in place to a closed recording of this machine. The file stays whole after a failure. */
bool unsampled_store(int fd, struct unsampled unsampled);

#endif
