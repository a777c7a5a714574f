/* A recording together with its dumps: all that is needed to name any address in any sample. */
#ifndef ANALYSIS_ANALYSIS_H
#define ANALYSIS_ANALYSIS_H

#include "analysis/sample_walk.h"
#include "analysis/timeline.h"

struct analysis_options {
    const char *input;
    struct source_options sources; /* its input flags apply to the recording too */
    struct sideband_listener listener;
    struct recording *opened; /* as in struct scan_options */
    /* Work that reads only the scan, to do while the dumps are read. `run` may be NULL. */
    struct {
        void (*run)(void *context);
        void *context;
    } meanwhile;
};

/* Its parts point at each other, so it must not move. */
struct analysis {
    struct scan scan;
    struct sources sources;
    struct timeline timeline;
    struct warnings warnings;
};

/* Close it also after a failure. A missing dump is no failure, but a warning. */
bool analysis_open(struct analysis *analysis, const struct analysis_options *options,
                   struct error *error);
void analysis_close(struct analysis *analysis);

/* Work to do beside a walk: what all threads would otherwise wait for at their first lines. */
void analysis_prepare_lines(const struct analysis *analysis);

/* Fails if writing `path` would replace the recording, a dump or a perf map. */
bool analysis_check_output(const struct analysis *analysis, const char *path, struct error *error);
/* Fails if a dump was cut or written anew since it was opened. Call it after the last reading. */
bool analysis_check_dumps(const struct analysis *analysis, struct error *error);
/* What output_create() may allow, given the modes of the recording, the dumps and the maps. */
mode_t analysis_output_mode(const struct analysis *analysis);

#endif
