#include "inject/uses.h"

#include "base/hash.h"
#include "base/sort.h"

#define REACH_MASK ((1u << 30) - 1)

/* Takes `other` into `known` if they are the same use-> Tables may be announced several times. */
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
        .reach = reach_of(uses, finding->bounds.start, finding->bounds.end) & REACH_MASK,
        .kind = is_named ? USE_FUNCTION : USE_MEMORY,
        .process = process,
        .placement =
            is_named ? (uint32_t)(finding->placement - timeline->placements.items) : NO_INDEX,
        .mapping = (uint32_t)(mapping - processes->mappings.items),
        .tid = tid,
    };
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
    if (finding->verdict == VERDICT_AMBIGUOUS)
        return false;
    const struct processes *processes = &timeline->scan->processes;
    const struct mapping *mapping = finding->mapping;
    uint64_t placed = finding->is_early ? 0 : finding->placement->span.time;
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
        /* A move's gap may lie in an older function, which is repeated after that mapping. */
        if (covered && mapping->process == process && finding->placement->load != NO_INDEX)
            return false;
        use->kind = USE_MEMORY;
    }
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
    ARRAY_FOR_EACH(use, &from->list) {
        *ARRAY_PUSH(&into->list) = *use;
        if (use->reach) {
            struct span span = use_reach(from, use);
            ARRAY_LAST(&into->list)->reach = reach_of(into, span.start, span.end) & REACH_MASK;
        }
    }
    uses_free(from);
}

struct order {
    const struct uses *uses;
    const struct placement *placements;
};

/* For uses that became true at the same time. */
static int compare(const void *left, const void *right, void *context)
{
    const struct use *a = left;
    const struct use *b = right;
    const struct order *order_of = context;
    const struct placement *placements = order_of->placements;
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

/* How many keys from the first on are equal to it. */
static size_t run_length(const struct keyed *keys, size_t count)
{
    size_t length = 1;
    while (length < count && keys[length].key == keys->key)
        length++;
    return length;
}

/*
 * Appends the uses of one time, whose indexes are in `keys`. Where their records overlap, what
 * became true last must come last.
 */
static void append_in_order(const struct order *order, struct keyed *keys, size_t count,
                            struct use *out, size_t *kept)
{
    const struct use *unsorted = order->uses->list.items;
    for (size_t i = 0; i < count; i++)
        keys[i].key = unsorted[keys[i].value].since;
    if (count > 1)
        sort_keyed(keys, count);
    for (size_t first = 0, length; first < count; first += length) {
        length = run_length(keys + first, count - first);
        struct use *ties = out + *kept;
        for (size_t i = 0; i < length; i++)
            ties[i] = unsorted[keys[first + i].value];
        if (length > 1)
            qsort_r(ties, length, sizeof *ties, compare, (void *)order);
        for (size_t i = 0; i < length; i++)
            if (!*kept || !absorb(&out[*kept - 1], &ties[i]))
                out[(*kept)++] = ties[i];
    }
}

/* Comparisons are kept to ties, so that the cost stays linear. */
void uses_sort(struct uses *uses, const struct timeline *timeline)
{
    stop_adding(uses);
    size_t count = uses->list.count, kept = 0;
    struct keyed *keys = memory_resize(NULL, count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = (struct keyed){uses->list.items[i].time, i};
    sort_keyed(keys, count);
    struct use *sorted = memory_resize(NULL, count, sizeof *sorted);
    struct order order = {uses, timeline->placements.items};
    for (size_t first = 0, length; first < count; first += length) {
        length = run_length(keys + first, count - first);
        append_in_order(&order, keys + first, length, sorted, &kept);
    }
    free(keys);
    free(uses->list.items);
    uses->list.items = sorted;
    uses->list.count = kept;
    uses->list.capacity = count;
}

void uses_free(struct uses *uses)
{
    free(uses->list.items);
    free(uses->table.slots);
    number_map_free(&uses->reaches);
    *uses = (struct uses){0};
}
