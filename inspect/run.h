/* One side of a comparison, read from a dump or from a baseline. */
#ifndef INSPECT_RUN_H
#define INSPECT_RUN_H

#include "inspect/summary.h"

/* Set the first three fields, and the rest to zeros. */
struct run {
    const char *path;
    const struct name_rules *rules;
    const struct dump_options *options;

    bool ok;
    struct error error;
    struct stat status;
    struct summary summary;
    struct warnings warnings;
};

/* Each sets `ok`, or else `error`. The second reads both at once. */
void run_read(struct run *run);
void run_read_both(struct run *first, struct run *second);
void run_free(struct run *run);

/* "-" is standard output. */
bool run_save_baseline(const struct run *run, const char *path, struct error *error);

#endif
