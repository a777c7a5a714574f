#include "report/rankings/recompiled.h"

#include "report/rankings/functions.h"

static int most_often_first(const void *left, const void *right)
{
    const struct recompiled *a = left;
    const struct recompiled *b = right;
    int order = COMPARE(b->count, a->count);
    order = order ? order : COMPARE(b->total.period, a->total.period);
    return order ? order : COMPARE(a->function, b->function);
}

static void add_totals(const struct profile *profile, const struct number_map *rows,
                       struct recompilations *found)
{
    struct ranking ranking = rank_functions(
        profile, (struct ranking_style){.grouping = BY_DEFINITION, .is_of_own = true});
    ARRAY_FOR_EACH(ranked, &ranking.rows) {
        const uint64_t *row = number_map_find(rows, ranked->function, 0);
        if (row)
            found->rows.items[*row - 1].total = ranked->total;
    }
    free(ranking.rows.items);
}

struct recompilations find_recompiled(const struct profile *profile)
{
    struct recompilations found = {0};
    ARRAY_RESERVE(&found.rows, 1);
    struct number_map counts = {0};
    struct number_map rows = {0};
    ARRAY_FOR_EACH(compilation, &profile->compilations) {
        const struct definition *definition = function_definition(profile, compilation->function);
        enum tier tier = profile->functions.items[compilation->function].tier;
        if (definition->category != CATEGORY_USER || tier == TIER_PRECOMPILED)
            continue;
        uint64_t count = ++*number_map_at(&counts, (uint64_t)definition->function << 32 | tier,
                                          (uint64_t)compilation->pid << 32 | compilation->instance);
        if (count < MANY_COMPILATIONS)
            continue;
        uint64_t *row = number_map_at(&rows, definition->function, 0);
        if (!*row) {
            *ARRAY_PUSH(&found.rows) = (struct recompiled){0};
            *row = found.rows.count;
        }
        if (count > found.rows.items[*row - 1].count)
            found.rows.items[*row - 1] =
                (struct recompiled){definition->function, tier, count, {0}};
    }
    if (found.rows.count)
        add_totals(profile, &rows, &found);
    ARRAY_SORT(&found.rows, most_often_first);
    number_map_free(&counts);
    number_map_free(&rows);
    return found;
}
