#include <inttypes.h>

#include "analysis/doubt.h"
#include "analysis/timeline.h"
#include "analysis/warning_kinds.h"

/* An address with more entries in a perf map counts as ambiguous, which bounds the search. */
#define MOST_REPEATS 64u

uint32_t timeline_shared_layer(const struct timeline *timeline, const struct mapping *mapping)
{
    if (!mapping || !(mapping->flags & PERFDATA_MAP_SHARED))
        return NO_INDEX;
    const uint64_t *layer = number_map_find(
        &timeline->shared_layers, mapping_file(&timeline->scan->processes, mapping)->identity.inode,
        mapping->span.start - mapping->file_offset);
    return layer && *layer ? (uint32_t)*layer : NO_INDEX;
}

static const struct placement *find_in_layer(const struct timeline *timeline, uint32_t layer,
                                             uint64_t address, uint64_t time,
                                             struct span_bounds *bounds)
{
    uint32_t found = span_find(&timeline->layers.items[layer].index, address, time, bounds);
    return found == NO_INDEX ? NULL : &timeline->placements.items[found];
}

static void narrow_addresses(struct finding *finding, const struct span_bounds *bounds)
{
    finding->bounds.start = max_u64(finding->bounds.start, bounds->start);
    finding->bounds.end = min_u64(finding->bounds.end, bounds->end);
}

/* Code may be logged before its memory becomes executable, and so is first reported. */
static const struct mapping *mapping_then_or_next(const struct processes *processes,
                                                  uint32_t process, uint64_t address, uint64_t time,
                                                  struct finding *finding)
{
    struct span_bounds then = SPAN_UNBOUNDED;
    const struct mapping *mapping = processes_mapping_at(processes, process, address, time, &then);
    narrow_addresses(finding, &then);
    return mapping || then.next == NO_INDEX ? mapping : &processes->mappings.items[then.next];
}

/*
 * The kernel reports memory again when it grows or changes protection, and never reports that it
 * was unmapped. So code is gone only if other memory has been there since it was placed.
 */
static bool was_mapped_over(const struct timeline *timeline, uint32_t process, uint64_t address,
                            uint64_t time, struct finding *finding)
{
    const struct processes *processes = &timeline->scan->processes;
    uint64_t placed = finding->placement->span.time;
    if (!finding->mapping || finding->mapping->span.time <= placed)
        return false;
    const struct mapping *home = mapping_then_or_next(processes, process, address, placed, finding);
    bool had_no_memory = !home || home->span.time > placed;
    if (had_no_memory && finding->placement->predates_recording &&
        finding->mapping->kind == MEMORY_FILE)
        return true;
    if (!home)
        return false;
    struct span_bounds now = SPAN_UNBOUNDED;
    uint32_t file = span_find(&processes->list.items[process].mapped_files, address, time, &now);
    narrow_addresses(finding, &now);
    const struct mapping *between = file == NO_INDEX ? NULL : &processes->mappings.items[file];
    const struct mapped_file *memory = mapping_file(processes, home);
    return !same_memory(memory, mapping_file(processes, finding->mapping)) ||
           (between && between->span.time > placed &&
            !same_memory(memory, mapping_file(processes, between)));
}

/* Without a clock, code counts as placed when its process began: before its memory was mapped. */
static bool lies_elsewhere(const struct timeline *timeline, uint32_t process, uint64_t address,
                           struct finding *finding)
{
    const struct processes *processes = &timeline->scan->processes;
    const struct mapping *mapping = finding->mapping;
    if (!mapping || mapping->kind != MEMORY_FILE)
        return false;
    const struct mapping *first = mapping_then_or_next(processes, process, address, 0, finding);
    const struct mapping *last =
        processes_mapping_at(processes, process, address, END_OF_TIME, NULL);
    return (first && memory_is_generated(first->kind)) || (last && memory_is_generated(last->kind));
}

static bool has_clock(const struct timeline *timeline, const struct placement *placement)
{
    return placement_source(timeline, placement)->clock.kind != CLOCK_KIND_NONE;
}

enum verdict placement_verdict(const struct timeline *timeline, const struct placement *placement)
{
    if (placement->load == NO_INDEX)
        return VERDICT_GONE;
    return placement->is_contested && !has_clock(timeline, placement) ? VERDICT_AMBIGUOUS
                                                                      : VERDICT_FUNCTION;
}

static enum verdict judge(const struct timeline *timeline, uint32_t process, uint64_t address,
                          uint64_t time, struct finding *finding)
{
    enum verdict verdict = placement_verdict(timeline, finding->placement);
    if (verdict != VERDICT_FUNCTION)
        return verdict;
    bool is_gone = has_clock(timeline, finding->placement) && !finding->is_early
                       ? was_mapped_over(timeline, process, address, time, finding)
                       : lies_elsewhere(timeline, process, address, finding);
    return is_gone ? VERDICT_GONE : VERDICT_FUNCTION;
}

static void find_early(const struct timeline *timeline, uint32_t process, uint64_t time,
                       struct finding *finding)
{
    struct span_bounds *bounds = &finding->bounds;
    const struct placement *next =
        bounds->next == NO_INDEX ? NULL : &timeline->placements.items[bounds->next];
    if (!next)
        return;
    const struct dump_clock *clock = &placement_source(timeline, next)->clock;
    if (next->load == NO_INDEX || next->is_contested || clock->kind != CLOCK_KIND_ESTIMATED ||
        timeline->layers.items[process].sure_until <= next->span.time)
        return;
    uint64_t earliest = saturating_subtract(next->span.time, clock->longest_lead);
    if (time < earliest) {
        bounds->until = min_u64(bounds->until, earliest);
        return;
    }
    finding->placement = next;
    finding->is_early = true;
    finding->since = earliest;
    bounds->from = max_u64(bounds->from, earliest);
}

/* False if the map does not list the address. Having no times, it may list it and give no name. */
static bool find_in_map(const struct timeline *timeline, uint32_t layer, uint64_t address,
                        struct finding *finding)
{
    struct span_bounds bounds = SPAN_UNBOUNDED;
    const struct placement *last = find_in_layer(timeline, layer, address, END_OF_TIME, &bounds);
    narrow_addresses(finding, &bounds);
    if (!last)
        return false;
    const struct dump *map = placement_source(timeline, last)->dump;
    const char *name = dump_load_name(map, placement_load(timeline, last));
    const struct placement *entry = last;
    for (unsigned repeats = 1;
         (entry = find_in_layer(timeline, layer, address, entry->span.time - 1, &bounds));
         repeats++) {
        const char *other = dump_load_name(map, placement_load(timeline, entry));
        if (repeats == MOST_REPEATS)
            warnings_add(timeline->warnings, &warning_perf_map_ambiguous, map->path, NO_OFFSET,
                         "0x%" PRIx64 " is past the limit of %u entries", address, MOST_REPEATS);
        else if (strcmp(other, name) != 0)
            warnings_add(timeline->warnings, &warning_perf_map_ambiguous, map->path, NO_OFFSET,
                         "0x%" PRIx64 " is in both '%.200s' and '%.200s'", address, other, name);
        else
            continue;
        return true;
    }
    finding->placement = last;
    return true;
}

/* Whether the memory that is at the address now was the process's when it forked. */
static bool passed_on(const struct processes *processes, uint32_t process, uint64_t address,
                      uint64_t fork, struct finding *finding)
{
    struct span_bounds bounds = SPAN_UNBOUNDED;
    const struct mapping *then = processes_mapping_at(processes, process, address, fork, &bounds);
    narrow_addresses(finding, &bounds);
    return mapping_holds_generated_code(processes, then) &&
           same_memory(mapping_file(processes, then), mapping_file(processes, finding->mapping));
}

/* A process's own map comes first, and then its ancestors' for the memory that it inherited. */
static void find_in_maps(const struct timeline *timeline, uint32_t process, uint64_t address,
                         struct finding *finding)
{
    const struct processes *processes = &timeline->scan->processes;
    for (const struct process *child = NULL;
         process != NO_INDEX && timeline->layers.items[process].has_met_map;
         child = &processes->list.items[process], process = child->parent) {
        struct layer *layer = &timeline->layers.items[process];
        if (!layer->map_layer && !layer->map_fault)
            continue;
        if (child && !passed_on(processes, process, address, child->birth, finding))
            return;
        if (layer->map_layer && find_in_map(timeline, layer->map_layer, address, finding))
            return;
        if (layer->map_fault && !atomic_exchange(&layer->has_told_map_fault, true))
            warnings_add(timeline->warnings, &warning_perf_map_refused, NULL, NO_OFFSET, "%s",
                         layer->map_fault);
    }
}

static enum content classify(const struct timeline *timeline, uint32_t process, uint64_t address,
                             struct finding *finding)
{
    const struct mapping *mapping = finding->mapping;
    if (finding->verdict == VERDICT_FUNCTION)
        return CONTENT_FUNCTION;
    if (!mapping_holds_code(&timeline->scan->processes, mapping))
        return finding->verdict == VERDICT_AMBIGUOUS ? CONTENT_UNNAMED : CONTENT_NOTHING;
    if (!memory_is_generated(mapping->kind))
        return mapping->kind == MEMORY_IMAGE ? CONTENT_IMAGE : CONTENT_FILE;
    if (finding->verdict != VERDICT_NO_CODE)
        return CONTENT_UNNAMED;
    find_in_maps(timeline, process, address, finding);
    return finding->placement ? CONTENT_MAP_ENTRY : CONTENT_UNNAMED;
}

struct finding timeline_find(const struct timeline *timeline, uint32_t process, uint64_t address,
                             uint64_t time)
{
    struct finding finding = {.bounds = SPAN_UNBOUNDED};
    finding.placement = find_in_layer(timeline, process, address, time, &finding.bounds);
    if (!finding.placement)
        find_early(timeline, process, time, &finding);
    finding.mapping =
        processes_mapping_at(&timeline->scan->processes, process, address, time, &finding.bounds);
    if (finding.placement)
        finding.verdict = judge(timeline, process, address, time, &finding);

    uint32_t layer = timeline_shared_layer(timeline, finding.mapping);
    const struct placement *shared =
        layer == NO_INDEX ? NULL : find_in_layer(timeline, layer, address, time, &finding.bounds);
    if (shared && (!finding.placement || finding.is_early ||
                   shared->span.time > finding.placement->span.time)) {
        finding.placement = shared;
        finding.is_early = false;
        finding.since = 0;
        finding.verdict = placement_verdict(timeline, shared);
    }
    if (finding.placement && finding.verdict == VERDICT_FUNCTION && !finding.is_early &&
        placement_source(timeline, finding.placement)->clock.kind == CLOCK_KIND_ESTIMATED)
        doubt_apply(timeline, process, layer, address, time, &finding);
    finding.content = classify(timeline, process, address, &finding);
    return finding;
}
