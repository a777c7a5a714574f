/* Fills a profile with the chosen samples' threads, stacks and costs. */
#ifndef REPORT_STACKS_H
#define REPORT_STACKS_H

#include "report/report.h"
#include "unwind/sites.h"

struct stack_totals {
    uint64_t *samples_by_process; /* free it */
    uint64_t samples_too_deep;
    uint64_t samples_in_doubt;
};

/* What naming needs of the recording's files. It is begun before the dumps are read. */
struct stack_sources {
    const struct analysis *analysis;
    const struct naming_options *naming;
    struct warnings warnings;
    struct sites sites; /* all zeros until it is begun */
};

/* Takes a `struct stack_sources` whose first two fields are set. It reads only the scan. */
void stack_sources_begin(void *context);

/*
 * Also lists the compilations, if they are needed. Even on failure, it frees what the sources hold
 * and fills in `totals`.
 */
bool stacks_collect(struct report *report, const struct report_options *options,
                    struct stack_sources *sources, struct stack_totals *totals,
                    struct error *error);

#endif
