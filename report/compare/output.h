/* A comparison as text, Markdown or JSON. */
#ifndef REPORT_COMPARE_OUTPUT_H
#define REPORT_COMPARE_OUTPUT_H

#include "base/json.h"
#include "report/compare/comparison.h"
#include "report/compare/levelling.h"

struct compare_view {
    const struct comparison *comparison;
    const struct levelling *levelling;
    size_t rows; /* how many to list */
    bool has_limit;
    double limit; /* in percent */
    bool is_over_limit;
};

void compare_print(FILE *out, const struct compare_view *view);
void compare_print_markdown(FILE *out, const struct compare_view *view);
void compare_json(const struct compare_view *view, struct json *json);

#endif
