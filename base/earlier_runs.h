/* Names what a run makes for itself, so that a later run can find and remove it. */
#ifndef BASE_EARLIER_RUNS_H
#define BASE_EARLIER_RUNS_H

#include <stdbool.h>

#include "base/memory.h"

/* PARENT/PREFIX and random digits. Free the result. */
NEVER_NULL char *earlier_runs_new_path(const char *parent, const char *prefix);

struct earlier_runs {
    const char *parent;
    bool follow_link;
    const char *prefix;
    bool are_files; /* with LOCK_EX while in use; otherwise directories, with LOCK_SH */

    const char *current;                                      /* the path of this run's, or NULL */
    bool (*is_needed)(const char *name, const void *context); /* or NULL */
    const void *context;
};

/* Spares those that are needed, still open in any process, or another user's. Follows no link. */
void earlier_runs_remove(const struct earlier_runs *runs);

#endif
