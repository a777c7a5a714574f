#include "report/rankings/shares.h"

#include <string.h>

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

void share_by_activity(const struct profile *profile, struct cost costs[ACTIVITY_COUNT])
{
    memset(costs, 0, ACTIVITY_COUNT * sizeof *costs);
    ARRAY_FOR_EACH(stack, &profile->stacks)
        cost_add(&costs[stack_activity(profile, stack)], stack->cost);
}

struct cost share_of_unnamed_runtime(const struct profile *profile)
{
    struct cost sum = {0};
    ARRAY_FOR_EACH(stack, &profile->stacks)
        if (stack_activity(profile, stack) == ACTIVITY_RUNTIME &&
            !profile->functions.items[node_location(profile, stack->leaf)->function].is_named)
            cost_add(&sum, stack->cost);
    return sum;
}
