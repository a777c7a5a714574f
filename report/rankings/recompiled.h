/* The user's functions that a runtime compiled again and again. */
#ifndef REPORT_RANKINGS_RECOMPILED_H
#define REPORT_RANKINGS_RECOMPILED_H

#include "report/profile.h"

/* Fewer are usual: a loop's entry is compiled apart, and HotSpot's two compilers are one tier. */
#define MANY_COMPILATIONS 5u

struct recompiled {
    uint32_t function; /* that stands for its definition */
    enum tier tier;
    uint64_t count;    /* the most in one tier and one instance of a runtime */
    struct cost total; /* with its callees */
};

struct recompilations {
    ARRAY(struct recompiled) rows; /* most often first */
};

/* The profile needs its compilations. Free `rows.items`. */
struct recompilations find_recompiled(const struct profile *profile);

#endif
