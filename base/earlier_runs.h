/* Removes the directories that output_directory_create() made for earlier runs. */
#ifndef BASE_EARLIER_RUNS_H
#define BASE_EARLIER_RUNS_H

#include <stdbool.h>

struct earlier_runs {
    /* As they were given to output_directory_create(). */
    const char *parent;
    bool follow_link;
    const char *prefix;

    const char *current;                                      /* the path of this run's, or NULL */
    bool (*is_needed)(const char *name, const void *context); /* or NULL */
    const void *context;
};

/* Spares those that are needed, still open in any process, or another user's. Follows no link. */
void earlier_runs_remove(const struct earlier_runs *runs);

#endif
