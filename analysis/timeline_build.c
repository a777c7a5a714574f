#include "analysis/timeline_build.h"

#include "analysis/placing.h"
#include "base/sort.h"

static bool shares_code(const struct processes *processes, const struct mapping *mapping)
{
    return mapping->flags & PERFDATA_MAP_SHARED && mapping->protection & PERFDATA_PROT_EXEC &&
           mapping->kind != MEMORY_IMAGE && mapping_file(processes, mapping)->identity.inode;
}

/* Shared memory gets a layer if a second process could see it, as in PHP's prefork server. */
static void add_layers(struct timeline *timeline)
{
    const struct processes *processes = &timeline->scan->processes;
    size_t count = processes->list.count;
    struct number_map mappers = {0};
    ARRAY_FOR_EACH(mapping, &processes->mappings) {
        if (!shares_code(processes, mapping))
            continue;
        uint64_t inode = mapping_file(processes, mapping)->identity.inode;
        uint64_t base = mapping->span.start - mapping->file_offset;
        const struct process *process = &processes->list.items[mapping->process];
        uint64_t *mapper = number_map_at(&mappers, inode, base);
        uint64_t *layer = number_map_at(&timeline->shared_layers, inode, base);
        bool has_company =
            (*mapper && *mapper != mapping->process + 1) || process->forks.count || !process->birth;
        *mapper = mapping->process + 1;
        if (has_company && !*layer)
            *layer = count++;
    }
    number_map_free(&mappers);
    size_t most_maps = timeline->sources->list.count;
    timeline->layers.items = memory_zeroed(count + most_maps + 1, sizeof(struct layer));
    timeline->layers.count = count;
}

/* Moves may bring two long names together again and again, so `compared` keeps those answers. */
static bool is_same_function(const struct timeline *timeline, const struct placement *a,
                             const struct placement *b, struct number_map *compared)
{
    if (a->span.start != b->span.start || a->span.end != b->span.end)
        return false;
    if (!placement_source(timeline, a)->dump->moves.count &&
        !placement_source(timeline, b)->dump->moves.count)
        return placements_have_one_name(timeline, a, b);
    uint64_t *answer = number_map_at(compared, (uint64_t)a->source << 32 | a->load,
                                     (uint64_t)b->source << 32 | b->load);
    if (!*answer)
        *answer = 1 + (uint64_t)placements_have_one_name(timeline, a, b);
    return *answer - 1;
}

/* Within each cluster of overlapping placements: all are contested, unless all are one function. */
static void mark_contested(struct timeline *timeline, struct placement *placements, size_t count)
{
    struct keyed *order = memory_resize(NULL, count, sizeof *order);
    struct number_map compared = {0};
    size_t functions = 0;
    for (size_t i = 0; i < count; i++)
        if (placements[i].load != NO_INDEX)
            order[functions++] = (struct keyed){placements[i].span.start, i};
    sort_keyed(order, functions);
    for (size_t first = 0, next = 1; first < functions; first = next++) {
        const struct placement *leader = &placements[order[first].value];
        bool contested = false;
        for (uint64_t reach = leader->span.end; next < functions && order[next].key < reach;
             next++) {
            const struct placement *other = &placements[order[next].value];
            contested = contested || !is_same_function(timeline, leader, other, &compared);
            reach = max_u64(reach, other->span.end);
        }
        for (size_t i = first; i < next; i++)
            placements[order[i].value].is_contested = contested;
    }
    number_map_free(&compared);
    free(order);
}

static void index_layer(struct timeline *timeline, size_t first, size_t count)
{
    struct placement *placements = &timeline->placements.items[first];
    struct layer *layer = &timeline->layers.items[placements->layer];
    span_index_build(&layer->index, SPAN_ARRAY(&timeline->placements), first, count, NULL);
    /* Most functions follow the one before, and joining those here is far cheaper. */
    const uint64_t near = 1 << 16;
    struct span run = placements->span;
    bool all_exact = true;
    for (size_t i = 0; i < count; i++) {
        const struct span *span = &placements[i].span;
        all_exact &= clock_is_exact(&placement_source(timeline, &placements[i])->clock);
        if (span->start < run.start || span->start > saturating_add(run.end, near)) {
            address_filter_add(&layer->filter, run.start, saturating_add(run.end, 1));
            run = *span;
        }
        run.end = max_u64(run.end, span->end);
    }
    address_filter_add(&layer->filter, run.start, saturating_add(run.end, 1));
    if (!all_exact && placement_source(timeline, placements)->state != SOURCE_PERF_MAP)
        mark_contested(timeline, placements, count);
}

/* Called once the dumps' placements are sorted, since these need no sorting. */
static void add_perf_maps(struct timeline *timeline)
{
    struct layer *layers = timeline->layers.items;
    const struct sources *sources = timeline->sources;
    ARRAY_FOR_EACH(fault, &sources->map_faults) {
        layers[fault->process].map_fault = fault->message;
        layers[fault->process].has_met_map = true;
    }
    for (uint32_t index = 0; index < sources->list.count; index++) {
        const struct source *source = &sources->list.items[index];
        if (source->state != SOURCE_PERF_MAP)
            continue;
        uint32_t layer = (uint32_t)timeline->layers.count++;
        layers[source->process].map_layer = layer;
        layers[source->process].has_met_map = true;
        ARRAY_RESERVE(&timeline->placements, source->dump->loads.count);
        for (uint32_t number = 0; number < source->dump->loads.count; number++) {
            const struct dump_load *load = &source->dump->loads.items[number];
            *ARRAY_PUSH(&timeline->placements) =
                (struct placement){.span = {load->address, load->address + load->size, number + 1},
                                   .layer = layer,
                                   .source = index,
                                   .load = number};
        }
    }
}

static void index_layers(struct timeline *timeline)
{
    ARRAY_SORT_BY(&timeline->placements, span.time);
    ARRAY_SORT_BY(&timeline->placements, layer);
    add_perf_maps(timeline);
    const struct placement *placements = timeline->placements.items;
    for (size_t first = 0, next = 0; first < timeline->placements.count; first = next) {
        while (next < timeline->placements.count &&
               placements[next].layer == placements[first].layer)
            next++;
        index_layer(timeline, first, next - first);
    }
    ARRAY_FOR_EACH(mapping, &timeline->scan->processes.mappings) {
        struct layer *layer = &timeline->layers.items[mapping->process];
        uint32_t shared = timeline_shared_layer(timeline, mapping);
        if (shared != NO_INDEX)
            address_filter_merge(&layer->filter, &timeline->layers.items[shared].filter);
        if (layer->has_met_map && mapping_holds_generated_code(&timeline->scan->processes, mapping))
            address_filter_add(&layer->filter, mapping->span.start, mapping->span.end);
    }
    ARRAY_FOR_EACH(layer, &timeline->layers)
        if (layer->map_layer)
            address_filter_merge(&layer->filter, &timeline->layers.items[layer->map_layer].filter);
}

static void note_pids_in_doubt(struct timeline *timeline)
{
    const struct processes *processes = &timeline->scan->processes;
    for (size_t i = 0; i < processes->list.count; i++) {
        const uint64_t *since =
            number_map_find(&timeline->pids_in_doubt, processes->list.items[i].pid, 0);
        timeline->layers.items[i].sure_until = since ? *since : UINT64_MAX;
    }
}

static void inherit(struct timeline *timeline, uint32_t child, uint32_t parent, uint64_t time)
{
    struct layer *layers = timeline->layers.items;
    span_index_inherit(&layers[child].index, &layers[parent].index, time);
    address_filter_merge(&layers[child].filter, &layers[parent].filter);
    layers[child].has_met_map |= layers[parent].has_met_map;
    if (time >= layers[parent].sure_until)
        layers[child].sure_until = 0;
}

/* The fork predates the recording, so the child has at most what its parent had by then. */
static void link_earlier_forks(struct timeline *timeline)
{
    const struct sources *sources = timeline->sources;
    const struct scan *scan = timeline->scan;
    bool *is_parent = memory_zeroed(scan->processes.list.count + 1, sizeof(bool));
    ARRAY_FOR_EACH(source, &sources->list) {
        uint32_t parent = source_owner(sources, source)->process;
        if (parent == source->process || scan->processes.list.items[source->process].birth ||
            scan->processes.list.items[parent].birth || is_parent[source->process])
            continue;
        is_parent[parent] = true;
        inherit(timeline, source->process, parent, scan->first_time);
    }
    free(is_parent);
}

static void resolve_foreign_move(struct timeline *timeline, const struct foreign_move *move)
{
    const struct span_index *index = &timeline->layers.items[move->process].index;
    uint64_t birth = timeline->scan->processes.list.items[move->process].birth;
    uint64_t time = max_u64(move->time, birth);
    struct span_bounds bounds = SPAN_UNBOUNDED;
    uint32_t from = span_find(index, move->old_address, saturating_subtract(time, 1), &bounds);
    uint32_t to = span_find(index, move->new_address, time, &bounds);
    if (from == NO_INDEX || to == NO_INDEX)
        return;
    const struct placement *origin = &timeline->placements.items[from];
    struct placement *target = &timeline->placements.items[to];
    if (origin->span.start == move->old_address &&
        origin->span.end - origin->span.start == move->size &&
        target->span.start == move->new_address &&
        target->span.end - target->span.start == move->size && target->load == NO_INDEX) {
        target->source = origin->source;
        target->load = origin->load;
    }
}

void timeline_build(struct timeline *timeline, const struct scan *scan,
                    const struct sources *sources, struct warnings *warnings)
{
    *timeline = (struct timeline){.scan = scan, .sources = sources, .warnings = warnings};
    add_layers(timeline);
    struct foreign_moves foreign = {0};
    for (uint32_t source = 0; source < sources->list.count; source++)
        if (sources->list.items[source].state == SOURCE_USED)
            place_source(timeline, source, &foreign, warnings);
    index_layers(timeline);
    note_pids_in_doubt(timeline);
    link_earlier_forks(timeline);
    for (uint32_t child = 0; child < scan->processes.list.count; child++) {
        const struct process *process = &scan->processes.list.items[child];
        if (process->parent != NO_INDEX)
            inherit(timeline, child, process->parent, process->birth);
    }
    ARRAY_SORT_BY(&foreign.list, time);
    ARRAY_FOR_EACH(move, &foreign.list)
        resolve_foreign_move(timeline, move);
    free(foreign.list.items);
}

void timeline_free(struct timeline *timeline)
{
    ARRAY_FOR_EACH(layer, &timeline->layers)
        span_index_free(&layer->index);
    free(timeline->layers.items);
    free(timeline->placements.items);
    number_map_free(&timeline->shared_layers);
    number_map_free(&timeline->pids_in_doubt);
}
