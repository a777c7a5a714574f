#include "inject/uses.h"

#include "base/hash.h"
#include "base/sort.h"

#define REACH_MASK ((1u << 30) - 1)

/* Takes `other` into `known` if they are the same use. Tables may be announced several times. */
static bool absorb(struct use *known, const struct use *other)
{
    if (known->placement != other->placement || known->mapping != other->mapping ||
        known->process != other->process || known->kind != other->kind ||
        known->time != other->time || known->reach != other->reach)
        return false;
    known->samples += other->samples;
    known->tid = other->tid < known->tid ? other->tid : known->tid;
    return true;
}

static unsigned reach_of(struct uses *uses, uint64_t start, uint64_t end)
{
    uint64_t *number = number_map_at(&uses->reaches, start, end);
    if (!*number)
        *number = uses->reaches.entries.count;
    return (unsigned)*number;
}

static uint32_t add(struct uses *uses, const struct use *use)
{
    uint64_t hash = hash_word(hash_word(use->kind, (uint64_t)use->process << 32 | use->placement),
                              (uint64_t)use->reach << 32 | use->mapping);
    struct table_probe probe = table_probe(&uses->table, hash);
    for (uint32_t index; table_next(&uses->table, &probe, &index);)
        if (absorb(&uses->list.items[index], use))
            return index;
    table_add(&uses->table, hash, (uint32_t)uses->list.count);
    *ARRAY_PUSH(&uses->list) = *use;
    return (uint32_t)uses->list.count - 1;
}

/*
 * A map's entry is announced only where it gave the name, since it may reach under other code.
 * Where it gave none, perf is kept from asking whatever file has the map's name by then.
 */
static uint32_t add_for_map(struct uses *uses, const struct timeline *timeline, uint32_t process,
                            uint32_t tid, const struct finding *finding)
{
    const struct processes *processes = &timeline->scan->processes;
    const struct mapping *mapping = finding->mapping;
    bool is_named = finding->content == CONTENT_MAP_ENTRY;
    if (!is_named && (finding->content != CONTENT_UNNAMED || mapping->kind != MEMORY_ANONYMOUS ||
                      !timeline->layers.items[process].has_met_map ||
                      strcmp(mapping_file(processes, mapping)->path, UNNAMED_CODE_PATH) == 0))
        return NO_INDEX;
    struct use use = {
        .time = max_u64(mapping->span.time, processes->list.items[process].birth) + 1,
        .since = mapping->span.time + 1,
        .reach = reach_of(uses, finding->bounds.start, finding->bounds.end) & REACH_MASK,
        .kind = is_named ? USE_FUNCTION : USE_MEMORY,
        .process = process,
        .placement =
            is_named ? (uint32_t)(finding->placement - timeline->placements.items) : NO_INDEX,
        .mapping = (uint32_t)(mapping - processes->mappings.items),
        .tid = tid,
    };
    return add(uses, &use);
}

/*
 * To a reader, the last mapping of an address wins. So a function is announced when it is placed,
 * or else just after the kernel's latest mapping over it, or just after the fork that passed it on.
 */
uint32_t uses_add_finding(struct uses *uses, const struct timeline *timeline, uint32_t process,
                          uint32_t tid, const struct finding *finding)
{
    if (finding->verdict == VERDICT_NO_CODE)
        return add_for_map(uses, timeline, process, tid, finding);
    if (finding->verdict == VERDICT_AMBIGUOUS)
        return NO_INDEX;
    const struct processes *processes = &timeline->scan->processes;
    const struct mapping *mapping = finding->mapping;
    uint64_t placed = finding->is_early ? 0 : finding->placement->span.time;
    bool covered = mapping && mapping->span.time >= placed;
    struct use use = {
        .since = covered ? mapping->span.time + 1 : placed,
        .kind = finding->is_early ? USE_EARLY_FUNCTION : USE_FUNCTION,
        .process = process,
        .placement = (uint32_t)(finding->placement - timeline->placements.items),
        .mapping = NO_INDEX,
        .tid = tid,
    };
    if (finding->verdict == VERDICT_GONE) {
        /* A move's gap may lie in an older function, which is repeated after that mapping. */
        if (covered && mapping->process == process && finding->placement->load != NO_INDEX)
            return NO_INDEX;
        use.kind = USE_MEMORY;
    }
    if (mapping && (covered || use.kind == USE_MEMORY))
        use.mapping = (uint32_t)(mapping - processes->mappings.items);
    use.time = max_u64(use.since, processes->list.items[process].birth + 1);
    return add(uses, &use);
}

void uses_merge(struct uses *into, const struct uses *from)
{
    ARRAY_RESERVE(&into->list, from->list.count);
    ARRAY_FOR_EACH(use, &from->list) {
        *ARRAY_PUSH(&into->list) = *use;
        if (use->reach) {
            struct span span = use_reach(from, use);
            ARRAY_LAST(&into->list)->reach = reach_of(into, span.start, span.end) & REACH_MASK;
        }
    }
}

struct order {
    const struct uses *uses;
    const struct placement *placements;
};

/* Where records of one time overlap, what became true last must come last. */
static int compare(const void *left, const void *right, void *context)
{
    const struct use *a = left;
    const struct use *b = right;
    const struct order *order_of = context;
    const struct placement *placements = order_of->placements;
    if (a->since != b->since)
        return COMPARE(a->since, b->since);
    /* What dumps say comes after what maps do. */
    if (!a->reach != !b->reach)
        return a->reach ? -1 : 1;
    if (a->reach != b->reach) {
        struct span one = use_reach(order_of->uses, a);
        struct span other = use_reach(order_of->uses, b);
        return one.start != other.start ? COMPARE(one.start, other.start)
                                        : COMPARE(one.end, other.end);
    }
    if (a->reach && a->placement != b->placement)
        return COMPARE(a->placement, b->placement);
    if (a->placement != b->placement) {
        int order = COMPARE(placements[a->placement].span.time, placements[b->placement].span.time);
        return order ? order : COMPARE(a->placement, b->placement);
    }
    if (a->process != b->process)
        return COMPARE(a->process, b->process);
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->mapping, b->mapping);
}

void uses_sort(struct uses *uses, const struct timeline *timeline)
{
    free(uses->table.slots);
    uses->table = (struct table){0};
    /* Comparisons are kept to the runs of one time, so that the cost stays linear. */
    ARRAY_SORT_BY(&uses->list, time);
    struct use *items = uses->list.items;
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < uses->list.count;) {
        while (end < uses->list.count && items[end].time == items[first].time)
            end++;
        qsort_r(items + first, end - first, sizeof *items, compare,
                &(struct order){uses, timeline->placements.items});
        for (; first < end; first++)
            if (!kept || !absorb(&items[kept - 1], &items[first]))
                items[kept++] = items[first];
    }
    uses->list.count = kept;
}

void uses_free(struct uses *uses)
{
    free(uses->list.items);
    free(uses->table.slots);
    number_map_free(&uses->reaches);
    *uses = (struct uses){0};
}
