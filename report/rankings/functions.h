/* A profile's rankings of functions, of their lines and of their callers. */
#ifndef REPORT_RANKINGS_FUNCTIONS_H
#define REPORT_RANKINGS_FUNCTIONS_H

#include "report/profile.h"

enum ranking_order {
    ORDER_SELF,
    ORDER_TOTAL,
};

struct ranking_style {
    enum ranking_order order;
    enum grouping grouping;
    bool is_of_own; /* only the user's functions, each with the other code under it as its self */
};

/* A sample counts once towards a total, however often its stack holds the function or line. */
struct ranked {
    uint32_t function;
    uint32_t place;   /* only in a ranking of lines or callers */
    uint32_t subject; /* there, the function whose line or caller it is */
    bool is_always_inlined;
    struct cost self;
    struct cost total;
    struct cost waiting;           /* of the total */
    struct cost tiers[TIER_COUNT]; /* of the self */
};

struct ranking {
    ARRAY(struct ranked) rows;
};

/* Free `rows.items` of each. */
struct ranking rank_functions(const struct profile *profile, struct ranking_style style);
/* These two are of the functions of this name, or else of all whose names hold it. */
struct ranking rank_lines(const struct profile *profile, const char *name,
                          struct ranking_style style);
/*
 * A row is a caller and the line of its call, and its costs are the subject's. A runtime's own
 * frames between two of its functions are passed over, and so is a function's call of itself.
 */
struct ranking rank_callers(const struct profile *profile, const char *name,
                            struct ranking_style style);

#endif
