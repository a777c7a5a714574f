/* When a run took place, as its recording's file shows. That serves where perf had no -k. */
#ifndef ANALYSIS_SOURCES_RUN_DATES_H
#define ANALYSIS_SOURCES_RUN_DATES_H

#include "analysis/scan.h"

/* In nanoseconds since 1970, and 0 where unknown. */
struct run_dates {
    uint64_t written; /* no earlier than the end; a copy's may be much later */
    uint64_t boot;    /* when the monotonic clock began, if the run was since this machine's boot */
    uint64_t begun;   /* no later than the first record, if the file is also the original */
};

struct run_dates run_dates_of(const struct scan *scan);

static inline uint64_t date_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

#endif
