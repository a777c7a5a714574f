/* What `jitdump report` prints: as tables, or as JSON. */
#ifndef CLI_REPORT_SUMMARY_H
#define CLI_REPORT_SUMMARY_H

#include "cli/outcome.h"
#include "report/hottest.h"
#include "report/report.h"

struct summary_options {
    size_t top;           /* the most rows in a table */
    const char *function; /* whose lines are wanted, or NULL */
    enum ranking_order order;
    bool has_order; /* otherwise the tables show both orders */
};

/* `lines` is the ranking for `options->function`, if there is one. */
void report_summary_print(const struct report *report, const struct summary_options *options,
                          const struct ranking *lines);
void report_summary_json(const struct report *report, const struct summary_options *options,
                         const struct ranking *lines, const struct outcome_options *outcome);

#endif
