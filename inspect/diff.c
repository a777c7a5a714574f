#include "inspect/diff.h"

#include <math.h>

#define PREFETCH_DISTANCE 8u

const char *const change_names[CHANGE_COUNT] = {
    [CHANGE_ADDED] = "added",
    [CHANGE_REMOVED] = "removed",
    [CHANGE_GROWN] = "grown",
    [CHANGE_SHRUNK] = "shrunk",
    [CHANGE_RECOMPILED] = "recompiled",
    [CHANGE_LINES_LOST] = "lines-lost",
    [CHANGE_UNWINDING_LOST] = "unwinding-lost",
    [CHANGE_INLINING_LOST] = "inlining-lost",
};

double growth_percent(uint64_t old, uint64_t new)
{
    if (old == new)
        return 0;
    return old ? 100 * ((double)new - (double)old) / (double)old : (double)INFINITY;
}

static bool exceeds(uint64_t old, uint64_t new, double limit)
{
    return limit >= 0 && growth_percent(old, new) > limit;
}

/*
 * A function's size is that of its largest load. If it was loaded as often in both runs, the sum
 * is comparable too, and shows a smaller version growing behind the largest.
 */
static void choose_sizes(struct changed_function *function)
{
    const struct code_totals *old = function->old;
    const struct code_totals *new = function->new;
    double by_sum = growth_percent(old->bytes, new->bytes);
    double by_largest = growth_percent(old->largest, new->largest);
    bool sums = old->loads == new->loads &&
                (old->largest == new->largest || (by_sum > 0 && by_sum > by_largest));
    function->old_size = sums ? old->bytes : old->largest;
    function->new_size = sums ? new->bytes : new->largest;
}

/* From some loads to none, or from all to only some. A shift in the mix of tiers is no loss. */
static bool is_lost(uint64_t old_with, uint64_t old_loads, uint64_t new_with, uint64_t new_loads)
{
    return old_with && (!new_with || (old_with == old_loads && new_with < new_loads));
}

static unsigned find_changes(const struct diff *diff, struct changed_function *function)
{
    const struct code_totals *old = function->old;
    const struct code_totals *new = function->new;
    if (!old || !new) {
        function->old_size = old ? old->largest : 0;
        function->new_size = new ? new->largest : 0;
        return 1u << (old ? CHANGE_REMOVED : CHANGE_ADDED);
    }
    choose_sizes(function);
    const bool found[CHANGE_COUNT] = {
        [CHANGE_GROWN] = function->new_size > function->old_size,
        [CHANGE_SHRUNK] = function->old_size > function->new_size,
        [CHANGE_RECOMPILED] = new->loads > old->loads,
        [CHANGE_LINES_LOST] = is_lost(old->with_lines, old->loads, new->with_lines, new->loads),
        [CHANGE_UNWINDING_LOST] =
            is_lost(old->with_unwinding, old->loads, new->with_unwinding, new->loads),
        /* A further version that inlines nothing is usual, and takes nothing away. */
        [CHANGE_INLINING_LOST] = diff_compares_inlining(diff) &&
                                 new->with_inline_trees < old->with_inline_trees &&is_lost(
                                                              old->with_inline_trees, old->loads,
                                                              new->with_inline_trees, new->loads),
    };
    unsigned changes = 0;
    for (unsigned change = 0; change < CHANGE_COUNT; change++)
        changes |= (unsigned)found[change] << change;
    return changes;
}

static uint64_t bytes_changed(const struct changed_function *function)
{
    return max_u64(function->old_size, function->new_size) -
           min_u64(function->old_size, function->new_size);
}

static int compare_importance(const void *first, const void *second)
{
    const struct changed_function *a = first;
    const struct changed_function *b = second;
    if (a->over_limit != b->over_limit)
        return COMPARE(b->over_limit, a->over_limit);
    if (bytes_changed(a) != bytes_changed(b))
        return COMPARE(bytes_changed(b), bytes_changed(a));
    return strcmp(a->name, b->name);
}

static void trim(struct diff *diff)
{
    ARRAY_SORT(&diff->functions, compare_importance);
    diff->functions.count =
        (size_t)min_u64(diff->functions.count, max_u64(diff->top, diff->functions_over_limit));
}

/* Trims now and then, so that a million changes are never sorted for the sake of fifty. */
static void list_function(struct diff *diff, const struct changed_function *function)
{
    bool trimmed = diff->changed++ > diff->functions.count;
    if (!function->over_limit &&
        (diff->functions_over_limit >= diff->top ||
         (trimmed && compare_importance(function, &diff->functions.items[diff->top - 1]) > 0)))
        return;
    *ARRAY_PUSH(&diff->functions) = *function;
    if (!function->over_limit && diff->functions.count / 2 > diff->top)
        trim(diff);
}

static void compare_function(struct diff *diff, const char *name, const struct code_totals *old,
                             const struct code_totals *new)
{
    const struct diff_limits *limits = &diff->limits;
    struct changed_function function = {.name = name, .old = old, .new = new};
    function.changes = find_changes(diff, &function);
    if (!function.changes)
        return;
    function.over_limit = function.changes & limits->forbidden ||
                          (function.changes >> CHANGE_GROWN & 1 &&
                           function.new_size - function.old_size > limits->slack &&
                           exceeds(function.old_size, function.new_size, limits->function_growth));
    diff->functions_over_limit += function.over_limit;
    for (unsigned change = 0; change < CHANGE_COUNT; change++)
        diff->counts[change] += function.changes >> change & 1;
    list_function(diff, &function);
}

void diff_compute(struct diff *diff, const struct summary *old, const struct summary *new,
                  const struct diff_limits *limits, size_t top)
{
    *diff = (struct diff){.old = old, .new = new, .limits = *limits, .top = top};
    diff->total_over_limit = exceeds(old->total.bytes, new->total.bytes, limits->total_growth);
    diff->nothing_logged = diff_has_limits(limits) && !new->functions.count;
    bool *matched = memory_zeroed(old->functions.count, sizeof *matched);
    for (size_t i = 0; i < new->functions.count; i++) {
        const char *name = new->names.strings.items[i];
        if (i + PREFETCH_DISTANCE < new->functions.count)
            string_set_prefetch(&old->names, new->names.strings.items[i + PREFETCH_DISTANCE]);
        uint32_t number = string_set_find(&old->names, name);
        if (number != NO_INDEX)
            matched[number] = true;
        compare_function(diff, name, number == NO_INDEX ? NULL : &old->functions.items[number],
                         &new->functions.items[i]);
    }
    for (size_t i = 0; i < old->functions.count; i++)
        if (!matched[i])
            compare_function(diff, old->names.strings.items[i], &old->functions.items[i], NULL);
    free(matched);
    trim(diff);
}
