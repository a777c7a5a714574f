/* The JIT functions with the most samples. */
#ifndef INJECT_HOTTEST_H
#define INJECT_HOTTEST_H

#include "inject/plan.h"

struct hot_function {
    const char *name; /* lives in its dump, and may not be plain text */
    uint64_t samples;
};

/* Functions with one name count as one. Returns how many it stored, the hottest first. */
size_t hottest_functions(const struct plan *plan, const struct timeline *timeline,
                         struct hot_function *hottest, size_t most);

#endif
