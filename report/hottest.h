/* A profile's rankings: of functions, of their lines, of threads and of VM states. */
#ifndef REPORT_HOTTEST_H
#define REPORT_HOTTEST_H

#include "report/profile.h"

enum ranking_order {
    ORDER_SELF,
    ORDER_TOTAL,
};

/* A sample counts once towards a total, however often its stack holds the function or line. */
struct ranked {
    uint32_t function;
    uint32_t place; /* only in a ranking of lines */
    struct cost self;
    struct cost total;
    struct cost waiting; /* of the total */
    bool is_always_inlined;
};

struct ranking {
    ARRAY(struct ranked) rows;
};

/* Free `rows.items` of each. */
struct ranking rank_functions(const struct profile *profile, enum ranking_order order);
/* The lines of the functions of this name, or else of all whose names hold it. */
struct ranking rank_lines(const struct profile *profile, const char *name,
                          enum ranking_order order);

struct share {
    uint32_t thread; /* stands for the rest: with the most sampled name, or with the state */
    struct cost cost;
};

struct shares {
    ARRAY(struct share) rows; /* largest first */
};

struct shares share_by_thread(const struct profile *profile);
/* Empty if the recording has no states. */
struct shares share_by_state(const struct profile *profile);
/* By the kind of the leaf frame. */
void share_by_kind(const struct profile *profile, struct cost costs[CODE_PROCESS]);

#endif
