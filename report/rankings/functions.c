#include "report/rankings/functions.h"

#include <string.h>

#include "report/own_code.h"

struct ranker {
    const struct profile *profile;
    struct ranking_style style;
    struct ranking ranking;
    struct number_map index;                  /* of the rows, plus one */
    ARRAY(const struct stack *) last_counted; /* by row */
};

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct ranker *how = context;
    const struct ranked *a = left;
    const struct ranked *b = right;
    int by_self = COMPARE(b->self.period, a->self.period);
    int by_total = COMPARE(b->total.period, a->total.period);
    int order = how->style.order == ORDER_TOTAL && by_total ? by_total
                : by_self                                   ? by_self
                                                            : by_total;
    if (!order && how->style.grouping == BY_DEFINITION)
        order = strcmp(readable_name(how->profile, a->function),
                       readable_name(how->profile, b->function));
    if (!order)
        order = strcmp(function_name(how->profile, a->function),
                       function_name(how->profile, b->function));
    if (!order)
        order = COMPARE(a->function, b->function);
    if (!order)
        order = COMPARE(a->subject, b->subject);
    return order ? order
                 : COMPARE(how->profile->places.items[a->place].line,
                           how->profile->places.items[b->place].line);
}

static struct ranker begin(const struct profile *profile, struct ranking_style style)
{
    struct ranker ranker = {.profile = profile, .style = style};
    ARRAY_RESERVE(&ranker.ranking.rows, 1);
    ARRAY_RESERVE(&ranker.last_counted, 1);
    return ranker;
}

static uint32_t group_at(const struct ranker *ranker, const struct location *location)
{
    return function_group(ranker->profile, location->function, ranker->style.grouping);
}

static uint32_t find_row(struct ranker *ranker, const struct location *location, uint32_t place,
                         uint32_t subject)
{
    uint32_t function = group_at(ranker, location);
    uint64_t *row = number_map_at(&ranker->index, (uint64_t)subject << 32 | function, place);
    if (!*row) {
        *ARRAY_PUSH(&ranker->ranking.rows) = (struct ranked){
            .function = function, .place = place, .subject = subject, .is_always_inlined = true};
        *ARRAY_PUSH(&ranker->last_counted) = NULL;
        *row = ranker->ranking.rows.count;
    }
    ranker->ranking.rows.items[*row - 1].is_always_inlined &= location->inlined_into != NO_INDEX;
    return (uint32_t)(*row - 1);
}

/* `running` is the frame whose self the stack is, if that is the row's; else NULL. */
static void count_stack(struct ranker *ranker, uint32_t index, const struct stack *stack,
                        const struct location *running)
{
    if (ranker->last_counted.items[index] == stack)
        return;
    ranker->last_counted.items[index] = stack;
    struct ranked *row = &ranker->ranking.rows.items[index];
    cost_add(&row->total, stack->cost);
    if (ranker->profile->threads.items[stack->thread].is_waiting)
        cost_add(&row->waiting, stack->cost);
    if (running) {
        cost_add(&row->self, stack->cost);
        cost_add(&row->tiers[running->tier], stack->cost);
    }
}

static struct ranking finish(struct ranker *ranker)
{
    struct ranking ranking = ranker->ranking;
    if (ranking.rows.count)
        qsort_r(ranking.rows.items, ranking.rows.count, sizeof(struct ranked), compare_rows,
                ranker);
    number_map_free(&ranker->index);
    free(ranker->last_counted.items);
    return ranking;
}

/* Frees `is_wanted`. */
static struct ranking rank(const struct profile *profile, bool *is_wanted, bool by_line,
                           struct ranking_style style)
{
    struct ranker ranker = begin(profile, style);
    uint32_t *rows = memory_zeroed(profile->locations.count + 1, sizeof *rows); /* plus one */
    ARRAY_FOR_EACH(stack, &profile->stacks) {
        bool is_running = true;
        for (uint32_t node = stack->leaf; node != NO_INDEX;
             node = profile->nodes.items[node].parent) {
            const struct location *location = node_location(profile, node);
            uint32_t *row = &rows[profile->nodes.items[node].location];
            if (!*row && is_wanted[location->function])
                *row = 1 + find_row(&ranker, location, by_line ? location->place : NO_PLACE,
                                    group_at(&ranker, location));
            if (*row)
                count_stack(&ranker, *row - 1, stack, is_running ? location : NULL);
            is_running &= style.is_of_own && !*row;
        }
    }
    free(rows);
    free(is_wanted);
    return finish(&ranker);
}

static bool *list_code(const struct profile *profile)
{
    bool *is_code = memory_zeroed(profile->functions.count + 1, sizeof(bool));
    for (uint32_t i = 0; i < profile->functions.count; i++)
        is_code[i] = function_module(profile, i)->kind != CODE_PROCESS;
    return is_code;
}

struct ranking rank_functions(const struct profile *profile, struct ranking_style style)
{
    return rank(profile, style.is_of_own ? list_own_functions(profile) : list_code(profile), false,
                style);
}

enum match {
    MATCH_NONE,
    MATCH_PART,
    MATCH_WHOLE,
};

static enum match match_name(const char *text, const char *name)
{
    return strcmp(text, name) == 0 ? MATCH_WHOLE : strstr(text, name) ? MATCH_PART : MATCH_NONE;
}

/* Only a function that a stack holds can match, so one that was merely compiled hides none. */
static bool *list_named(const struct profile *profile, const char *name, enum grouping grouping)
{
    size_t count = profile->functions.count;
    bool *is_wanted = memory_zeroed(count + 1, sizeof *is_wanted);
    ARRAY_FOR_EACH(node, &profile->nodes)
        is_wanted[profile->locations.items[node->location].function] |= node->parent != NO_INDEX;
    enum match *matches = memory_zeroed(count + 1, sizeof *matches);
    enum match best = MATCH_PART;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_wanted[i])
            continue;
        enum match logged = match_name(function_name(profile, i), name);
        enum match readable = match_name(readable_name(profile, i), name);
        if (grouping == BY_LOGGED_NAME && readable)
            readable = MATCH_PART;
        enum match *match = &matches[function_group(profile, i, grouping)];
        *match = (enum match)max_u64(*match, max_u64(logged, readable));
        best = *match > best ? *match : best;
    }
    for (uint32_t i = 0; i < count; i++)
        is_wanted[i] = matches[function_group(profile, i, grouping)] == best;
    free(matches);
    return is_wanted;
}

struct ranking rank_lines(const struct profile *profile, const char *name,
                          struct ranking_style style)
{
    return rank(profile, list_named(profile, name, style.grouping), true, style);
}

static bool is_run_by_runtime(const struct profile *profile, uint32_t node)
{
    enum category category =
        function_definition(profile, node_location(profile, node)->function)->category;
    return category == CATEGORY_USER || category == CATEGORY_LIBRARY;
}

/* By node: its caller, or NO_INDEX. With `is_own`, the nearest of those. Free the result. */
static uint32_t *find_callers(const struct profile *profile, const bool *is_own)
{
    uint32_t *callers = memory_zeroed(profile->nodes.count + 1, sizeof *callers);
    for (uint32_t node = 0; node < profile->nodes.count; node++) {
        uint32_t parent = profile->nodes.items[node].parent;
        bool stops =
            parent == NO_INDEX || (is_own ? is_own[node_location(profile, parent)->function]
                                          : is_run_by_runtime(profile, parent));
        callers[node] = stops ? parent : callers[parent];
    }
    for (uint32_t node = 0; !is_own && node < profile->nodes.count; node++)
        if (callers[node] == NO_INDEX || !is_run_by_runtime(profile, node))
            callers[node] = profile->nodes.items[node].parent;
    return callers;
}

struct ranking rank_callers(const struct profile *profile, const char *name,
                            struct ranking_style style)
{
    struct ranker ranker = begin(profile, style);
    bool *is_wanted = list_named(profile, name, style.grouping);
    bool *is_own = style.is_of_own ? list_own_functions(profile) : NULL;
    uint32_t *callers = find_callers(profile, is_own);
    ARRAY_FOR_EACH(stack, &profile->stacks) {
        uint32_t running = group_at(&ranker, node_location(profile, stack->leaf));
        for (uint32_t node = stack->leaf; node != NO_INDEX;
             node = profile->nodes.items[node].parent) {
            const struct location *callee = node_location(profile, node);
            if (!is_wanted[callee->function] || callers[node] == NO_INDEX ||
                (is_own && is_own[callee->function]))
                continue;
            const struct location *caller = node_location(profile, callers[node]);
            uint32_t subject = group_at(&ranker, callee);
            if (group_at(&ranker, caller) == subject)
                continue;
            count_stack(&ranker, find_row(&ranker, caller, caller->place, subject), stack,
                        subject == running ? callee : NULL);
            running = subject == running ? NO_INDEX : running;
        }
    }
    free(callers);
    free(is_own);
    free(is_wanted);
    return finish(&ranker);
}
