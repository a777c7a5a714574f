/* One side of a comparison, read from a dump, a folder or from a baseline. */
#ifndef INSPECT_DIFF_SIDE_H
#define INSPECT_DIFF_SIDE_H

#include "inspect/summary.h"

/* Set the first three fields, and the rest to zeros. */
struct diff_side {
    const char *path;
    const struct name_rules *rules;
    const struct dump_options *options;

    bool ok;
    struct error error;
    ARRAY(struct stat) inputs;
    struct run_dumps run; /* until they are added up */
    struct summary summary;
    struct warnings warnings;
};

/* Reads them at the same time. */
bool diff_sides_read(struct diff_side *sides, size_t count, struct error *error);
void diff_side_free(struct diff_side *side);

/* "-" is standard output. */
bool diff_side_save_baseline(const struct diff_side *side, const char *path, struct error *error);

#endif
