#include "report/activity.h"

static const enum activity of_tier[TIER_COUNT] = {
    [TIER_NONE] = ACTIVITY_COMPILED,       [TIER_INTERPRETED] = ACTIVITY_INTERPRETED,
    [TIER_BASELINE] = ACTIVITY_BASELINE,   [TIER_MIDDLE] = ACTIVITY_OPTIMISED,
    [TIER_OPTIMISED] = ACTIVITY_OPTIMISED, [TIER_PRECOMPILED] = ACTIVITY_COMPILED,
    [TIER_COMPILED] = ACTIVITY_COMPILED,
};

static const enum activity of_category[CATEGORY_COUNT] = {
    [CATEGORY_RUNTIME] = ACTIVITY_RUNTIME,      [CATEGORY_INTERPRETER] = ACTIVITY_INTERPRETED,
    [CATEGORY_COLLECTOR] = ACTIVITY_COLLECTING, [CATEGORY_COMPILER] = ACTIVITY_COMPILING,
    [CATEGORY_NATIVE] = ACTIVITY_NATIVE,        [CATEGORY_KERNEL] = ACTIVITY_KERNEL,
    [CATEGORY_UNKNOWN] = ACTIVITY_UNKNOWN,
};

enum activity activity_under(const struct profile *profile, uint32_t parent, uint32_t location)
{
    const struct location *frame = &profile->locations.items[location];
    enum category category = frame->category;
    if (category == CATEGORY_USER || category == CATEGORY_LIBRARY)
        return of_tier[frame->tier];
    /* What a collector or a compiler calls is its work too, until the program runs again. */
    enum activity above =
        parent == NO_INDEX ? ACTIVITY_UNKNOWN : profile->nodes.items[parent].activity;
    if (above == ACTIVITY_COLLECTING ||
        (above == ACTIVITY_COMPILING && category != CATEGORY_COLLECTOR))
        return above;
    if (above == ACTIVITY_INTERPRETED && category == CATEGORY_RUNTIME &&
        frame->inlined_into != NO_INDEX)
        return above;
    return of_category[category];
}
