/* What `jitdump report` prints: as tables, or as JSON. */
#ifndef CLI_SUMMARY_SUMMARY_H
#define CLI_SUMMARY_SUMMARY_H

#include "cli/outcome.h"
#include "report/rankings/functions.h"
#include "report/report.h"

struct summary_options {
    size_t top;             /* the most rows in a table; 0 leaves that to each */
    const char *lines_of;   /* or NULL */
    const char *callers_of; /* or NULL */
    struct ranking_style style;
    bool has_order; /* otherwise the tables show both orders */
};

/* What the options ask about one function. */
struct function_answers {
    struct ranking lines;
    struct ranking callers;
    struct ranking own_callers;
};

void report_summary_print(const struct report *report, const struct summary_options *options,
                          const struct function_answers *answers);
void report_summary_json(const struct report *report, const struct summary_options *options,
                         const struct function_answers *answers,
                         const struct outcome_options *outcome);

#endif
