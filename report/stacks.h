/* Fills a profile with the chosen samples' threads, stacks and costs. */
#ifndef REPORT_STACKS_H
#define REPORT_STACKS_H

#include "report/report.h"

struct stack_totals {
    uint64_t *samples_by_process; /* free it */
    uint64_t samples_too_deep;
    uint64_t samples_in_doubt;
};

/* Also lists the compilations, if they are needed. `totals` is filled in even on failure. */
bool stacks_collect(struct report *report, const struct report_options *options,
                    struct stack_totals *totals, struct error *error);

#endif
