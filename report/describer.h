/* Finds the symbols, lines and inlined calls of many spots at once, on several threads. */
#ifndef REPORT_DESCRIBER_H
#define REPORT_DESCRIBER_H

#include "native/binaries.h"
#include "native/source_frames.h"
#include "report/spots.h"

/* Everything here must outlive the describer. */
struct describer_setup {
    const struct analysis *analysis;
    const struct kernel_layout *kernel;
    const struct naming_options *naming;
    struct binaries *binaries;
    struct warnings *warnings;
};

struct description {
    struct source_frames frames; /* borrowed until the next run; the strings last */
    struct binary *binary;       /* for a spot in a file */
};

NEVER_NULL struct describer *describer_create(const struct describer_setup *setup);
void describer_destroy(struct describer *describer);

/* Nothing else may use the binaries meanwhile. */
void describer_run(struct describer *describer, const struct spot_list *spots);
/* `index` is among the spots of the last run. */
struct description describer_result(const struct describer *describer, size_t index);
/* Other CPUs made the results. This fetches three that will be wanted, each a step further. */
void describer_prefetch(const struct describer *describer, size_t far, size_t middle, size_t near);

#endif
