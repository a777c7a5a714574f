/* How a dump's timestamps relate to the recording's. */
#ifndef ANALYSIS_SOURCES_CLOCK_H
#define ANALYSIS_SOURCES_CLOCK_H

#include "analysis/scan.h"
#include "analysis/sources/run_dates.h"
#include "jitdump/dump.h"

enum clock_kind {
    CLOCK_KIND_SAME,
    CLOCK_KIND_CONVERTED, /* counter ticks, by the recording's own conversion */
    CLOCK_KIND_ESTIMATED,
    CLOCK_KIND_NONE, /* one side has no times */
};

/* As JSON and messages spell them. */
extern const char *const clock_kind_names[];

struct dump_clock {
    enum clock_kind kind;
    bool contradicted; /* the two files claim a common clock, and their times deny it */
    bool flag_lies;    /* the dump's counter flag is wrong, and the other reading fits */
    struct time_conversion conversion;
    /* An estimate is a line through `dump_time`, which is taken to be the recording's `time`. */
    uint64_t dump_time;
    double time;
    double slope;
    /* How much earlier or later than estimated things may really have happened. */
    uint64_t error_before;
    uint64_t error_after;
    uint64_t longest_lead; /* how long before its estimated load a function may have run */
};

/* The least and the greatest time in a dump. */
struct dump_times {
    uint64_t first;
    uint64_t last;
};

struct dump_times dump_times_of(const struct dump *dump);
/* Whether the header's timestamp is on the records' clock; V8's and CPython's are not. */
bool dump_header_time_is_usable(const struct dump *dump, struct dump_times times);

/* `marker_time` is 0 if unknown. An estimate is left for clocks_estimate() to make. */
struct dump_clock clock_choose(const struct scan *scan, const struct process *process,
                               uint64_t marker_time, const struct dump *dump,
                               struct dump_times times, bool is_recorded_file);

/*
 * What in its times shows the dump to be of another run, or NULL. `is_recorded_file` says that it
 * has the inode that the marker had.
 */
const char *clock_sign_of_another_run(const struct scan *scan, struct run_dates dates,
                                      const struct process *process, const struct dump *dump,
                                      struct dump_times times, const struct dump_clock *clock,
                                      bool is_recorded_file);

static inline bool clock_is_exact(const struct dump_clock *clock)
{
    return clock->kind == CLOCK_KIND_SAME || clock->kind == CLOCK_KIND_CONVERTED;
}

/* At most END_OF_TIME; 0 without a clock. */
uint64_t clock_convert(const struct dump_clock *clock, uint64_t dump_time);

#endif
