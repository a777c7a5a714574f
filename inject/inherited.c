#include "inject/inherited.h"

#include "analysis/address_set.h"

struct joiner {
    struct uses *uses;
    const struct plan *plan;
    const struct timeline *timeline;
    struct address_set left_alone;
    ARRAY(struct keyed) by_address; /* the uses of one child, as indexes into `group` */
    ARRAY(struct use) group;
    size_t kept;
};

static const struct planned_function *function_of(const struct joiner *joiner,
                                                  const struct use *use)
{
    return &joiner->plan->functions.items[use->function];
}

/* Their order must not matter, so they must all be whole functions that lie apart. */
static bool take_group(struct joiner *joiner, const struct use *first, size_t count)
{
    const struct timeline *timeline = joiner->timeline;
    const struct process *child = &timeline->scan->processes.list.items[first->process];
    if (count < 2 || child->parent == NO_INDEX || first->time != child->birth + 1)
        return false;
    joiner->by_address.count = joiner->group.count = 0;
    for (const struct use *use = first; use < first + count; use++) {
        if (use->kind != USE_FUNCTION || use->reach || use->process != first->process)
            return false;
        uint64_t address = function_of(joiner, use)->address;
        if (timeline->placements.items[use->placement].span.start != address)
            return false;
        *ARRAY_PUSH(&joiner->by_address) = (struct keyed){address, joiner->group.count};
        *ARRAY_PUSH(&joiner->group) = *use;
    }
    const struct keyed *order = joiner->by_address.items;
    sort_keyed(joiner->by_address.items, count);
    for (size_t i = 1; i < count; i++)
        if (order[i].key - order[i - 1].key < function_of(joiner, &first[order[i - 1].value])->size)
            return false;
    return true;
}

/*
 * Where a record that starts at `start` must end: with its anonymous memory, with the addresses
 * that were all looked up, and before any at which a sample must find what the kernel mapped.
 */
static uint64_t furthest_end(const struct joiner *joiner, const struct use *use, uint64_t start)
{
    const struct timeline *timeline = joiner->timeline;
    struct span_bounds bounds = SPAN_UNBOUNDED;
    const struct mapping *mapping =
        processes_mapping_at(&timeline->scan->processes, use->process, start, use->time, &bounds);
    if (!mapping || mapping->kind != MEMORY_ANONYMOUS)
        return start;
    uint64_t end = min_u64(bounds.end,
                           address_filter_end(&timeline->layers.items[use->process].filter, start));
    size_t next = address_set_seek(&joiner->left_alone, start);
    return next < joiner->left_alone.ranges.count
               ? min_u64(end, joiner->left_alone.ranges.items[next].key)
               : end;
}

static void join_group(struct joiner *joiner)
{
    const struct keyed *order = joiner->by_address.items;
    for (size_t first = 0, next = 1; first < joiner->by_address.count; first = next++) {
        struct use joined = joiner->group.items[order[first].value];
        const struct planned_function *leader = function_of(joiner, &joined);
        uint64_t limit = furthest_end(joiner, &joined, leader->address), end = 0;
        for (; next < joiner->by_address.count; next++) {
            const struct use *use = &joiner->group.items[order[next].value];
            const struct planned_function *function = function_of(joiner, use);
            if (function->image != leader->image || use->mapping != joined.mapping ||
                function->offset - leader->offset != function->address - leader->address ||
                function->address + function->size > limit)
                break;
            end = function->address + function->size;
        }
        if (end)
            use_set_reach(joiner->uses, &joined, leader->address, end);
        joiner->uses->list.items[joiner->kept++] = joined;
    }
}

/* A dump that is injected later would take the wider records for memory mapped over its code. */
static bool has_every_dump(const struct sources *sources)
{
    ARRAY_FOR_EACH(source, &sources->list)
        if (!source_owner(sources, source)->dump)
            return false;
    return true;
}

void inherited_join(struct uses *uses, const struct plan *plan, const struct timeline *timeline)
{
    if (!has_every_dump(timeline->sources))
        return;
    struct joiner joiner = {.uses = uses, .plan = plan, .timeline = timeline};
    /* Of every process, since perf passes a child's mappings on to its own children. */
    ARRAY_FOR_EACH(range, &uses->left_alone.entries)
        address_set_add(&joiner.left_alone, range->first, range->second);
    address_set_settle(&joiner.left_alone);
    struct use *list = uses->list.items;
    for (size_t first = 0, next = 1; first < uses->list.count; first = next++) {
        while (next < uses->list.count && list[next].time == list[first].time)
            next++;
        if (take_group(&joiner, &list[first], next - first)) {
            join_group(&joiner);
        } else {
            memmove(&list[joiner.kept], &list[first], (next - first) * sizeof *list);
            joiner.kept += next - first;
        }
    }
    uses->list.count = joiner.kept;
    free(joiner.left_alone.ranges.items);
    free(joiner.by_address.items);
    free(joiner.group.items);
}
