/* Compares two runs by function name, and holds the result against limits. */
#ifndef INSPECT_DIFF_H
#define INSPECT_DIFF_H

#include "inspect/summary.h"

enum change {
    CHANGE_ADDED,
    CHANGE_REMOVED,
    CHANGE_GROWN,
    CHANGE_SHRUNK,
    CHANGE_RECOMPILED,
    CHANGE_LINES_LOST,
    CHANGE_UNWINDING_LOST,
    CHANGE_INLINING_LOST,
    CHANGE_COUNT,
};

/* Such as "lines-lost". */
extern const char *const change_names[CHANGE_COUNT];

#define NO_LIMIT (-1.0)

struct diff_limits {
    double total_growth; /* in percent, or NO_LIMIT */
    double function_growth;
    uint64_t slack;     /* a function may always grow by this many bytes */
    unsigned forbidden; /* a bit for each enum change */
};

struct changed_function {
    const char *name;
    const struct code_totals *old, *new; /* NULL if it is absent there */
    uint64_t old_size, new_size;         /* the sizes that were compared */
    unsigned changes;                    /* a bit for each enum change */
    bool over_limit;
};

/* It points into both summaries. */
struct diff {
    const struct summary *old, *new;
    struct diff_limits limits;
    size_t top;
    ARRAY(struct changed_function) functions; /* those over a limit, then by bytes changed */
    size_t changed;                           /* listed or not */
    uint64_t counts[CHANGE_COUNT];
    uint64_t functions_over_limit;
    bool total_over_limit;
    bool nothing_logged; /* there are limits, and no new function to hold against them */
};

/* Lists `top` functions, or more if more are over a limit. Free `functions.items` when done. */
void diff_compute(struct diff *diff, const struct summary *old, const struct summary *new,
                  const struct diff_limits *limits, size_t top);

static inline bool diff_has_limits(const struct diff_limits *limits)
{
    return limits->total_growth >= 0 || limits->function_growth >= 0 || limits->forbidden;
}

static inline bool diff_compares_inlining(const struct diff *diff)
{
    return !diff->old->inlining_unknown && !diff->new->inlining_unknown;
}

static inline bool diff_passed(const struct diff *diff)
{
    return !diff->total_over_limit && !diff->functions_over_limit && !diff->nothing_logged;
}

/* In percent; infinite from nothing to something. */
double growth_percent(uint64_t old, uint64_t new);

void diff_print(const struct diff *diff, FILE *out);
void diff_print_markdown(const struct diff *diff, FILE *out);
void diff_json(const struct diff *diff, struct json *json);

#endif
