/* The five stages, from a recording and its dumps to a new recording and its images. */
#ifndef INJECT_INJECTION_H
#define INJECT_INJECTION_H

#include "inject/image_store.h"
#include "inject/selection.h"
#include "inject/unwinding.h"

/* Which programs and libraries get an entry in the build-id table, if they have none. */
enum build_id_scope {
    BUILD_IDS_UNCHANGED,
    BUILD_IDS_SAMPLED,
    BUILD_IDS_ALL,
};

struct injection_options {
    struct analysis_options analysis;
    const char *output;
    const char *image_directory; /* or NULL */
    enum image_layout layout;
    bool all;
    unsigned class_bits; /* as in struct plan_options */
    enum build_id_scope build_ids;
    bool fills_cache;
    bool unwinds;
};

/* What was done, for the summary. It must not move. */
struct injection {
    struct analysis analysis;
    struct selection selection;
    struct plan plan;
    struct image_store store;
    struct unwinding_totals stacks;
    bool wrote_stream;
};

/* Close it also after a failure, which leaves nothing on disk. */
bool injection_run(struct injection *injection, const struct injection_options *options,
                   struct error *error);
void injection_close(struct injection *injection);

#endif
