/* Which samples go into a profile, and how their code is named. */
#ifndef REPORT_OPTIONS_H
#define REPORT_OPTIONS_H

#include <stdbool.h>

#include "base/array.h"

struct words {
    ARRAY(const char *) list;
};

/* A sample must match one word of each list that has any. */
struct sample_choice {
    const char *event;      /* NULL: the first that has samples */
    struct words processes; /* ids or names, as are the threads */
    struct words threads;
    struct words states;
};

struct naming_options {
    const char *root; /* that recorded paths are looked for under first, or NULL */
    struct words debug_directories;
    const char *kallsyms; /* or NULL */
    bool demangles;
    bool shows_inlined;
    bool needs_lines;
};

#endif
