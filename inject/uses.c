#include "inject/uses.h"

#include "base/hash.h"
#include "inject/use_order.h"

#define REACH_MASK ((1u << 29) - 1)
#define MOVED_AT_ONCE (1u << 17)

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

void use_set_reach(struct uses *uses, struct use *use, uint64_t start, uint64_t end)
{
    uint64_t *number = number_map_at(&uses->reaches, start, end);
    if (!*number)
        *number = uses->reaches.entries.count;
    use->reach = *number & REACH_MASK;
}

static uint64_t hash_of(const struct use *use)
{
    return hash_word(hash_word(use->kind, (uint64_t)use->process << 32 | use->placement),
                     (uint64_t)use->reach << 32 | use->mapping);
}

static void add_now(struct uses *uses, const struct use *use)
{
    uint64_t hash = hash_of(use);
    struct table_probe probe = table_probe(&uses->table, hash);
    for (uint32_t index; table_next(&uses->table, &probe, &index);)
        if (absorb(&uses->list.items[index], use))
            return;
    table_add(&uses->table, hash, (uint32_t)uses->list.count);
    *ARRAY_PUSH(&uses->list) = *use;
}

void uses_add(struct uses *uses, const struct use *use)
{
    struct use *place = &uses->delayed[uses->added % USES_DELAYED];
    if (uses->added++ >= USES_DELAYED)
        add_now(uses, place);
    *place = *use;
    if (uses->table.capacity)
        __builtin_prefetch(&uses->table.slots[table_probe(&uses->table, hash_of(use)).position]);
}

/* Leaves only the list, which may then have repeats. */
static void stop_adding(struct uses *uses)
{
    for (size_t i = 0; i < uses->added && i < USES_DELAYED; i++)
        *ARRAY_PUSH(&uses->list) = uses->delayed[i];
    uses->added = 0;
    free(uses->table.slots);
    uses->table = (struct table){0};
}

/*
 * A map's entry is announced only where it gave the name, since it may reach under other code.
 * Where it gave none, perf is kept from asking whatever file has the map's name by then.
 */
static bool choose_for_map(struct uses *uses, const struct timeline *timeline, uint32_t process,
                           uint32_t tid, const struct finding *finding, struct use *use)
{
    const struct processes *processes = &timeline->scan->processes;
    const struct mapping *mapping = finding->mapping;
    bool is_named = finding->content == CONTENT_MAP_ENTRY;
    if (!is_named && (finding->content != CONTENT_UNNAMED || mapping->kind != MEMORY_ANONYMOUS ||
                      !timeline->layers.items[process].has_met_map ||
                      strcmp(mapping_file(processes, mapping)->path, UNNAMED_CODE_PATH) == 0))
        return false;
    *use = (struct use){
        .time = max_u64(mapping->span.time, processes->list.items[process].birth) + 1,
        .since = mapping->span.time + 1,
        .kind = is_named ? USE_FUNCTION : USE_MEMORY,
        .is_for_map = true,
        .process = process,
        .placement =
            is_named ? (uint32_t)(finding->placement - timeline->placements.items) : NO_INDEX,
        .mapping = (uint32_t)(mapping - processes->mappings.items),
        .tid = tid,
    };
    use_set_reach(uses, use, finding->bounds.start, finding->bounds.end);
    return true;
}

/*
 * To a reader, the last mapping of an address wins. So a function is announced when it is placed,
 * or else just after the kernel's latest mapping over it, or just after the fork that passed it on.
 */
bool uses_choose(struct uses *uses, const struct timeline *timeline, uint32_t process, uint32_t tid,
                 const struct finding *finding, struct use *use)
{
    if (finding->verdict == VERDICT_NO_CODE)
        return choose_for_map(uses, timeline, process, tid, finding, use);
    bool is_in_doubt = finding->verdict == VERDICT_AMBIGUOUS;
    if (is_in_doubt &&
        placement_source(timeline, finding->placement)->clock.kind == CLOCK_KIND_NONE)
        return false;
    const struct processes *processes = &timeline->scan->processes;
    const struct mapping *mapping = finding->mapping;
    uint64_t placed =
        finding->is_early ? finding->since : max_u64(finding->placement->span.time, finding->since);
    bool covered = mapping && mapping->span.time >= placed;
    *use = (struct use){
        .since = covered ? mapping->span.time + 1 : placed,
        .kind = finding->is_early ? USE_EARLY_FUNCTION : USE_FUNCTION,
        .process = process,
        .placement = (uint32_t)(finding->placement - timeline->placements.items),
        .mapping = NO_INDEX,
        .tid = tid,
    };
    if (finding->verdict == VERDICT_GONE) {
        /*
         * A move's gap may lie in an older function, which is repeated after that mapping. So is a
         * function of which only this part has gone.
         */
        const struct span *span = &finding->placement->span;
        bool is_all_gone = finding->bounds.start <= span->start && span->end <= finding->bounds.end;
        if (covered && mapping->process == process && finding->placement->load != NO_INDEX &&
            is_all_gone)
            return false;
        use->kind = USE_MEMORY;
    }
    if (is_in_doubt)
        use->kind = USE_MEMORY;
    /* With an estimated clock, what holds here may not hold in other parts of the function. */
    if (is_in_doubt || finding->is_early || finding->since > finding->placement->span.time)
        use_set_reach(uses, use, finding->bounds.start, finding->bounds.end);
    if (mapping && (covered || use->kind == USE_MEMORY))
        use->mapping = (uint32_t)(mapping - processes->mappings.items);
    use->time = max_u64(use->since, processes->list.items[process].birth + 1);
    return true;
}

void uses_add_finding(struct uses *uses, const struct timeline *timeline, uint32_t process,
                      uint32_t tid, const struct finding *finding)
{
    struct use use;
    if (uses_choose(uses, timeline, process, tid, finding, &use))
        uses_add(uses, &use);
}

void uses_merge(struct uses *into, struct uses *from)
{
    stop_adding(from);
    if (!into->list.count && !into->added) {
        uses_free(into);
        *into = *from;
        *from = (struct uses){0};
        return;
    }
    ARRAY_RESERVE(&into->list, from->list.count);
    while (from->list.count) {
        const struct use *use = &from->list.items[--from->list.count];
        *ARRAY_PUSH(&into->list) = *use;
        if (use->reach) {
            struct span span = use_reach(from, use);
            use_set_reach(into, ARRAY_LAST(&into->list), span.start, span.end);
        }
        /* So that the memory of one list can serve the other. */
        if (from->list.count % MOVED_AT_ONCE == 0)
            from->list.items = memory_resize(from->list.items, from->list.count, sizeof *use);
    }
    uses_free(from);
}

void uses_sort(struct uses *uses, const struct timeline *timeline)
{
    stop_adding(uses);
    uses_put_in_order(uses, timeline);
    size_t kept = 0;
    ARRAY_FOR_EACH(use, &uses->list)
        if (!kept || !absorb(&uses->list.items[kept - 1], use))
            uses->list.items[kept++] = *use;
    uses->list.count = kept;
}

void uses_free(struct uses *uses)
{
    free(uses->list.items);
    free(uses->table.slots);
    number_map_free(&uses->reaches);
    *uses = (struct uses){0};
}
