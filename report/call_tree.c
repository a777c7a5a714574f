#include "report/call_tree.h"

#include <string.h>

#include "base/sort.h"

struct tree_walk {
    const struct profile *profile;
    enum grouping grouping;
    struct cost *totals;    /* by node */
    uint32_t *first_child;  /* by node; one more than the last is above the processes */
    uint32_t *next_sibling; /* NO_INDEX ends both */
    uint32_t *ranks;        /* by function */
    uint64_t *place_periods;
    /* The nodes yet to visit. Those of one call have one key, and the next call's are last. */
    ARRAY(struct keyed) waiting;
    ARRAY(uint32_t) members; /* of the call at hand */
};

struct named {
    const char *name;
    uint32_t function;
};

static int compare_names(const void *left, const void *right)
{
    const struct named *a = left;
    const struct named *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->function, b->function);
}

/* The first name gets the highest rank. */
static uint32_t *rank_by_name(const struct profile *profile)
{
    size_t count = profile->functions.count;
    struct named *order = memory_zeroed(count + 1, sizeof *order);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (struct named){function_name(profile, i), i};
    qsort(order, count, sizeof *order, compare_names);
    uint32_t *ranks = memory_zeroed(count + 1, sizeof *ranks);
    for (size_t i = 0; i < count; i++)
        ranks[order[i].function] = (uint32_t)(count - i);
    free(order);
    return ranks;
}

static void link_nodes(struct tree_walk *walk)
{
    const struct profile *profile = walk->profile;
    size_t count = profile->nodes.count;
    walk->totals = memory_zeroed(count + 1, sizeof *walk->totals);
    walk->first_child = memory_resize(NULL, count + 1, sizeof(uint32_t));
    walk->next_sibling = memory_resize(NULL, count + 1, sizeof(uint32_t));
    memset(walk->first_child, 0xff, (count + 1) * sizeof(uint32_t));
    ARRAY_FOR_EACH(stack, &profile->stacks)
        cost_add(&walk->totals[stack->leaf], stack->cost);
    for (size_t node = count; node--;) {
        size_t parent = (size_t)min_u64(profile->nodes.items[node].parent, count);
        cost_add(&walk->totals[parent], walk->totals[node]);
        walk->next_sibling[node] = walk->first_child[parent];
        walk->first_child[parent] = (uint32_t)node;
    }
}

/* Returns what the members' children cost. */
static struct cost queue_children(struct tree_walk *walk, uint32_t depth)
{
    struct cost sum = {0};
    size_t first = walk->waiting.count;
    ARRAY_FOR_EACH(member, &walk->members)
        for (uint32_t node = walk->first_child[*member]; node != NO_INDEX;
             node = walk->next_sibling[node]) {
            const struct location *location = node_location(walk->profile, node);
            uint32_t function = function_group(walk->profile, location->function, walk->grouping);
            uint64_t key = (uint64_t)depth << 33 | (uint64_t)walk->ranks[function] << 1 |
                           (location->inlined_into == NO_INDEX);
            *ARRAY_PUSH(&walk->waiting) = (struct keyed){key, node};
            cost_add(&sum, walk->totals[node]);
        }
    if (walk->waiting.count - first > 1)
        sort_keyed(walk->waiting.items + first, walk->waiting.count - first);
    return sum;
}

static uint32_t place_of(const struct profile *profile, uint32_t node, bool of_parent)
{
    if (of_parent)
        node = profile->nodes.items[node].parent;
    return node == NO_INDEX ? NO_PLACE : node_location(profile, node)->place;
}

static uint32_t hottest_place(struct tree_walk *walk, bool of_parent)
{
    uint64_t *periods = walk->place_periods;
    uint32_t hottest = NO_PLACE;
    ARRAY_FOR_EACH(member, &walk->members) {
        uint32_t place = place_of(walk->profile, *member, of_parent);
        if (place != NO_PLACE)
            periods[place] = saturating_add(periods[place], walk->totals[*member].period);
        hottest = periods[place] > periods[hottest] ? place : hottest;
    }
    ARRAY_FOR_EACH(member, &walk->members)
        periods[place_of(walk->profile, *member, of_parent)] = 0;
    return hottest;
}

static struct call take_call(struct tree_walk *walk)
{
    struct keyed last = *ARRAY_LAST(&walk->waiting);
    const struct location *location = node_location(walk->profile, (uint32_t)last.value);
    struct call call = {
        .depth = (uint32_t)(last.key >> 33),
        .function = function_group(walk->profile, location->function, walk->grouping),
        .is_inlined = location->inlined_into != NO_INDEX,
    };
    walk->members.count = 0;
    while (walk->waiting.count && ARRAY_LAST(&walk->waiting)->key == last.key) {
        uint32_t node = (uint32_t)walk->waiting.items[--walk->waiting.count].value;
        *ARRAY_PUSH(&walk->members) = node;
        cost_add(&call.total, walk->totals[node]);
    }
    call.place = hottest_place(walk, false);
    call.call_place = hottest_place(walk, true);
    struct cost callees = queue_children(walk, call.depth + 1);
    call.self =
        (struct cost){call.total.samples - callees.samples, call.total.period - callees.period};
    return call;
}

void call_tree_walk(const struct profile *profile, enum grouping grouping, call_visitor *visit,
                    void *context)
{
    struct tree_walk walk = {
        .profile = profile,
        .grouping = grouping,
        .ranks = rank_by_name(profile),
        .place_periods = memory_zeroed(profile->places.count, sizeof(uint64_t)),
    };
    link_nodes(&walk);
    *ARRAY_PUSH(&walk.members) = (uint32_t)profile->nodes.count;
    queue_children(&walk, 0);
    while (walk.waiting.count) {
        struct call call = take_call(&walk);
        visit(context, &call);
    }
    free(walk.totals);
    free(walk.first_child);
    free(walk.next_sibling);
    free(walk.ranks);
    free(walk.place_periods);
    free(walk.waiting.items);
    free(walk.members.items);
}
