/* Writes a run's raw recording again, in its own place. */
#ifndef RECORD_RAW_REPLACEMENT_H
#define RECORD_RAW_REPLACEMENT_H

#include "analysis/scan.h"
#include "perfdata/rewriter.h"

/* Any field may be left out. */
struct changes {
    struct buffer build_ids; /* further entries for that table */
    void (*insert)(struct rewriter *rewriter, const struct scan *scan, const void *context);
    const void *context;
};

/* A failure leaves the file at `path` as it was. */
bool replace_recording(struct scan *scan, const char *path, const struct changes *changes,
                       struct error *error);

#endif
