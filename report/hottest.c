#include "report/hottest.h"

#include <string.h>

struct comparison {
    const struct profile *profile;
    enum ranking_order order;
};

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct comparison *how = context;
    const struct ranked *a = left;
    const struct ranked *b = right;
    int by_self = COMPARE(b->self.period, a->self.period);
    int by_total = COMPARE(b->total.period, a->total.period);
    int order = how->order == ORDER_TOTAL && by_total ? by_total : by_self ? by_self : by_total;
    if (!order)
        order = strcmp(function_name(how->profile, a->function),
                       function_name(how->profile, b->function));
    if (!order)
        order = COMPARE(a->function, b->function);
    return order ? order
                 : COMPARE(how->profile->places.items[a->place].line,
                           how->profile->places.items[b->place].line);
}

static void add_stacks(const struct profile *profile, const uint32_t *row_of_location,
                       struct ranking *ranking)
{
    const struct stack **last_counted = memory_zeroed(ranking->rows.count + 1, sizeof(void *));
    ARRAY_FOR_EACH(stack, &profile->stacks)
        for (uint32_t node = stack->leaf; node != NO_INDEX;
             node = profile->nodes.items[node].parent) {
            uint32_t row = row_of_location[profile->nodes.items[node].location];
            if (row == NO_INDEX || last_counted[row] == stack)
                continue;
            last_counted[row] = stack;
            cost_add(&ranking->rows.items[row].total, stack->cost);
            if (profile->threads.items[stack->thread].is_waiting)
                cost_add(&ranking->rows.items[row].waiting, stack->cost);
            if (node == stack->leaf)
                cost_add(&ranking->rows.items[row].self, stack->cost);
        }
    free(last_counted);
}

static struct ranking rank(const struct profile *profile, const bool *is_wanted, bool by_line,
                           enum ranking_order order)
{
    struct ranking ranking = {0};
    ARRAY_RESERVE(&ranking.rows, profile->locations.count);
    struct number_map rows = {0};
    uint32_t *row_of_location = memory_zeroed(profile->locations.count + 1, sizeof(uint32_t));
    for (size_t i = 0; i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[i];
        row_of_location[i] = NO_INDEX;
        if (!is_wanted[location->function])
            continue;
        uint32_t place = by_line ? location->place : NO_PLACE;
        uint32_t function = function_group(profile, location->function, BY_LOGGED_NAME);
        uint64_t *row = number_map_at(&rows, function, place);
        if (!*row) {
            *ARRAY_PUSH(&ranking.rows) =
                (struct ranked){.function = function, .place = place, .is_always_inlined = true};
            *row = ranking.rows.count;
        }
        row_of_location[i] = (uint32_t)(*row - 1);
        ranking.rows.items[*row - 1].is_always_inlined &= location->inlined_into != NO_INDEX;
    }
    add_stacks(profile, row_of_location, &ranking);
    free(row_of_location);
    number_map_free(&rows);

    qsort_r(ranking.rows.items, ranking.rows.count, sizeof(struct ranked), compare_rows,
            &(struct comparison){profile, order});
    /* An unwinder may look at code that turns out to be in no stack. */
    while (ranking.rows.count && !ARRAY_LAST(&ranking.rows)->total.samples)
        ranking.rows.count--;
    return ranking;
}

static bool *list_code(const struct profile *profile)
{
    bool *is_code = memory_zeroed(profile->functions.count + 1, sizeof(bool));
    for (uint32_t i = 0; i < profile->functions.count; i++)
        is_code[i] = function_module(profile, i)->kind != CODE_PROCESS;
    return is_code;
}

struct ranking rank_functions(const struct profile *profile, enum ranking_order order)
{
    bool *is_wanted = list_code(profile);
    struct ranking ranking = rank(profile, is_wanted, false, order);
    free(is_wanted);
    return ranking;
}

struct ranking rank_lines(const struct profile *profile, const char *name, enum ranking_order order)
{
    bool *is_wanted = list_code(profile);
    bool is_whole_name = false;
    for (uint32_t i = 0; i < profile->functions.count; i++)
        is_whole_name |= is_wanted[i] && strcmp(function_name(profile, i), name) == 0;
    for (uint32_t i = 0; i < profile->functions.count; i++)
        is_wanted[i] &= is_whole_name ? strcmp(function_name(profile, i), name) == 0
                                      : strstr(function_name(profile, i), name) != NULL;
    struct ranking ranking = rank(profile, is_wanted, true, order);
    free(is_wanted);
    return ranking;
}

static int compare_shares(const void *left, const void *right)
{
    const struct share *a = left;
    const struct share *b = right;
    int order = COMPARE(b->cost.period, a->cost.period);
    return order ? order : COMPARE(a->thread, b->thread);
}

static uint64_t *samples_under_name(struct number_map *counts, const struct thread *thread)
{
    return number_map_at(counts, (uint64_t)thread->pid << 32 | thread->tid, thread->name);
}

/* Of two names with as many samples, the later one counts. */
static uint32_t better_named(const struct profile *profile, struct number_map *counts, uint32_t a,
                             uint32_t b)
{
    uint64_t under_a = *samples_under_name(counts, &profile->threads.items[a]);
    uint64_t under_b = *samples_under_name(counts, &profile->threads.items[b]);
    return under_a > under_b || (under_a == under_b && a > b) ? a : b;
}

static struct shares share(const struct profile *profile, bool by_state)
{
    struct shares shares = {0};
    ARRAY_RESERVE(&shares.rows, profile->threads.count);
    struct number_map rows = {0};
    struct number_map counts = {0};
    ARRAY_FOR_EACH(stack, &profile->stacks)
        *samples_under_name(&counts, &profile->threads.items[stack->thread]) += stack->cost.samples;
    ARRAY_FOR_EACH(stack, &profile->stacks) {
        const struct thread *thread = &profile->threads.items[stack->thread];
        if (by_state && !thread->state)
            continue;
        uint64_t *row = by_state ? number_map_at(&rows, thread->state, 0)
                                 : number_map_at(&rows, thread->pid, thread->tid);
        if (!*row) {
            *ARRAY_PUSH(&shares.rows) = (struct share){.thread = stack->thread};
            *row = shares.rows.count;
        }
        struct share *sum = &shares.rows.items[*row - 1];
        sum->thread = better_named(profile, &counts, sum->thread, stack->thread);
        cost_add(&sum->cost, stack->cost);
    }
    number_map_free(&rows);
    number_map_free(&counts);
    ARRAY_SORT(&shares.rows, compare_shares);
    return shares;
}

struct shares share_by_thread(const struct profile *profile)
{
    return share(profile, false);
}

struct shares share_by_state(const struct profile *profile)
{
    return share(profile, true);
}

void share_by_kind(const struct profile *profile, struct cost costs[CODE_PROCESS])
{
    memset(costs, 0, CODE_PROCESS * sizeof *costs);
    ARRAY_FOR_EACH(stack, &profile->stacks) {
        uint32_t function = node_location(profile, stack->leaf)->function;
        cost_add(&costs[function_module(profile, function)->kind], stack->cost);
    }
}
