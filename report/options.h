/* Which samples go into a profile, and how their code is named. */
#ifndef REPORT_OPTIONS_H
#define REPORT_OPTIONS_H

#include <stdint.h>

#include "native/options.h"

/* A sample must match one word of each list that has any. */
struct sample_choice {
    const char *event;      /* NULL: the first that has samples */
    struct words processes; /* ids or names, as are the threads */
    struct words threads;
    struct words states;
    bool has_time;
    int64_t from, until; /* in nanoseconds from the first sample; `until` is left out */
};

/* What costs time or memory, and so is in a profile only if a view asks. Lines are in `naming`. */
struct profile_needs {
    bool needs_samples;
    bool needs_compilations;
    bool needs_columns;
    bool needs_code;
};

#endif
