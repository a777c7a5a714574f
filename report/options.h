/* Which samples go into a profile, and how their code is named. */
#ifndef REPORT_OPTIONS_H
#define REPORT_OPTIONS_H

#include "native/options.h"

/* A sample must match one word of each list that has any. */
struct sample_choice {
    const char *event;      /* NULL: the first that has samples */
    struct words processes; /* ids or names, as are the threads */
    struct words threads;
    struct words states;
};

#endif
