#include "inject/timeline.h"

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

static const struct placement *find_early(const struct timeline *timeline, uint32_t next)
{
    const struct placement *placement = next == NO_INDEX ? NULL : &timeline->placements.items[next];
    return placement && placement->load != NO_INDEX && !placement->is_contested &&
                   placement_source(timeline, placement)->clock.kind == CLOCK_KIND_ESTIMATED
               ? placement
               : NULL;
}

struct finding timeline_find(const struct timeline *timeline, uint32_t process, uint64_t address,
                             uint64_t time)
{
    struct finding finding = {.bounds = SPAN_UNBOUNDED};
    finding.placement = find_in_layer(timeline, process, address, time, &finding.bounds);
    if (!finding.placement) {
        finding.placement = find_early(timeline, finding.bounds.next);
        finding.is_early = finding.placement;
    }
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
        finding.verdict = placement_verdict(timeline, shared);
    }
    return finding;
}

bool timeline_is_in_doubt(const struct timeline *timeline, uint32_t process, uint64_t address,
                          uint64_t time)
{
    const struct placement *now = timeline_find(timeline, process, address, time).placement;
    if (!now || !now->is_contested)
        return false;
    const struct dump_clock *clock = &placement_source(timeline, now)->clock;
    uint32_t layer =
        now->layer < timeline->scan->processes.list.count ? process : (uint32_t)now->layer;
    struct span_bounds bounds = SPAN_UNBOUNDED;
    find_in_layer(timeline, layer, address, time, &bounds);
    if (bounds.next != NO_INDEX && bounds.until - time <= clock->error_before)
        return true;
    return time - now->span.time < clock->error_after &&
           (!now->span.time ||
            find_in_layer(timeline, layer, address, now->span.time - 1, &bounds));
}
