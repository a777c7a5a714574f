/* A radix sort in place: there can be millions of uses, and fresh memory costs more than sorting.
 */
#include "inject/use_order.h"

#include "base/parallel.h"
#include "base/sort.h"

#define PARTS 256u
#define MOST_SORTED_BY_COPY 16384u

struct order {
    const struct uses *uses;
    const struct placement *placements;
};

static int compare_reaches(const struct uses *uses, const struct use *a, const struct use *b)
{
    if (!a->reach || !b->reach)
        return a->reach ? 1 : -1;
    struct span one = use_reach(uses, a), other = use_reach(uses, b);
    return one.start != other.start ? COMPARE(one.start, other.start) : COMPARE(one.end, other.end);
}

/* For uses that became true at the same time. */
static int compare(const void *left, const void *right, void *context)
{
    const struct use *a = left;
    const struct use *b = right;
    const struct order *order_of = context;
    const struct placement *placements = order_of->placements;
    /* What dumps say comes after what maps do. */
    if (a->is_for_map != b->is_for_map)
        return a->is_for_map ? -1 : 1;
    if (a->is_for_map && a->reach != b->reach)
        return compare_reaches(order_of->uses, a, b);
    if (a->is_for_map && a->placement != b->placement)
        return COMPARE(a->placement, b->placement);
    if (a->placement != b->placement) {
        int order = COMPARE(placements[a->placement].span.time, placements[b->placement].span.time);
        return order ? order : COMPARE(a->placement, b->placement);
    }
    if (a->process != b->process)
        return COMPARE(a->process, b->process);
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    return a->reach != b->reach ? compare_reaches(order_of->uses, a, b)
                                : COMPARE(a->mapping, b->mapping);
}

enum key {
    BY_TIME,
    BY_SINCE,
    BY_THE_REST
};

static uint64_t key_of(const struct use *use, enum key key)
{
    return key == BY_TIME ? use->time : use->since;
}

struct division {
    const struct order *order;
    struct use *items;
    enum key key;
    size_t ends[PARTS];
};

/* Deals the uses into parts by their keys. False if those are all equal. */
static bool divide(struct division *division, size_t count)
{
    struct use *items = division->items;
    enum key key = division->key;
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = min_u64(least, key_of(&items[i], key));
        most = max_u64(most, key_of(&items[i], key));
    }
    if (least == most)
        return false;
    unsigned shift = 0;
    while ((most - least) >> shift >= PARTS)
        shift++;
    size_t next[PARTS] = {0};
    for (size_t i = 0; i < count; i++)
        next[(key_of(&items[i], key) - least) >> shift]++;
    for (size_t part = 0, end = 0; part < PARTS; part++) {
        division->ends[part] = end + next[part];
        next[part] = end;
        end = division->ends[part];
    }
    for (size_t part = 0; part < PARTS; part++)
        while (next[part] < division->ends[part]) {
            struct use held = items[next[part]];
            for (size_t home; (home = (size_t)((key_of(&held, key) - least) >> shift)) != part;) {
                struct use displaced = items[next[home]];
                items[next[home]++] = held;
                __builtin_prefetch(&items[min_u64(next[home] + 2, count)]);
                held = displaced;
            }
            items[next[part]++] = held;
        }
    return true;
}

static void sort_range(const struct order *order, struct use *items, size_t count, enum key key);

/* NOLINTNEXTLINE(misc-no-recursion): see sort_range() */
static bool sort_part(void *context, size_t worker, size_t part, struct error *error)
{
    (void)worker, (void)error;
    const struct division *division = context;
    size_t start = part ? division->ends[part - 1] : 0;
    sort_range(division->order, division->items + start, division->ends[part] - start,
               division->key);
    return true;
}

/* Comparisons are kept to ties, so that the cost stays linear. */
/* NOLINTNEXTLINE(misc-no-recursion): each level settles a key, or eight of its bits */
static void sort_range(const struct order *order, struct use *items, size_t count, enum key key)
{
    if (count < 2)
        return;
    if (key == BY_THE_REST) {
        qsort_r(items, count, sizeof *items, compare, (void *)order);
    } else if (count <= MOST_SORTED_BY_COPY) {
        sort_by_field(items, count, sizeof *items,
                      key == BY_TIME ? offsetof(struct use, time) : offsetof(struct use, since));
        for (size_t first = 0, end = 1; end <= count; end++)
            if (end == count || key_of(&items[end], key) != key_of(&items[first], key)) {
                sort_range(order, items + first, end - first, key + 1);
                first = end;
            }
    } else {
        struct division division = {.order = order, .items = items, .key = key};
        struct error unused;
        if (!divide(&division, count))
            sort_range(order, items, count, key + 1);
        else if (count == order->uses->list.count)
            parallel_run(sort_part, &division, PARTS, &unused);
        else
            for (size_t part = 0; part < PARTS; part++)
                sort_part(&division, 0, part, &unused);
    }
}

void uses_put_in_order(struct uses *uses, const struct timeline *timeline)
{
    struct order order = {uses, timeline->placements.items};
    sort_range(&order, uses->list.items, uses->list.count, BY_TIME);
}
