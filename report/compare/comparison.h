/* How the cost of each function changed between two runs. */
#ifndef REPORT_COMPARE_COMPARISON_H
#define REPORT_COMPARE_COMPARISON_H

#include "report/compare/noise.h"

/* A function, with the builtins and native calls under it; or a chore that is under none. */
struct changed_cost {
    struct difference difference;
    const char *name;
    enum category category;
    bool is_chore;                    /* such as garbage collection; it has no definitions */
    uint32_t definitions[SIDE_COUNT]; /* NO_INDEX in a run that lacks it */
    bool is_pooled; /* it stands for several of one name and file that could not be told apart */
    const char *mostly_in; /* the callee that has most of a change beyond noise, or NULL */
};

struct comparison {
    const struct profile *profiles[SIDE_COUNT];
    struct difference whole;
    ARRAY(struct changed_cost) functions; /* the largest change first, whichever its sign */
    uint32_t *matches[SIDE_COUNT];        /* by definition: equal for what is one function */
};

/* The profiles must outlast it. They need their samples and their compilations. */
struct comparison compare_profiles(const struct profile *before, const struct profile *after);
void comparison_free(struct comparison *comparison);

#endif
