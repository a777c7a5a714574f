#include "analysis/placing.h"

#include "analysis/pid_resolver.h"
#include "analysis/warning_kinds.h"
#include "base/sort.h"

struct placer {
    struct timeline *timeline;
    const struct source *source;
    uint32_t source_index;
    struct pid_resolver resolver;
    struct number_map occupants; /* by writer and address: one more than a load; only for moves */
    struct foreign_moves *foreign;
    struct warnings *warnings;
    size_t placed_gaps;
    /* Of the record at hand: */
    uint32_t process;
    uint64_t writer; /* the process, or something made of its pid if that is unknown */
    uint64_t time;
};

static void begin_record(struct placer *placer, uint32_t pid, uint64_t time, uint64_t offset)
{
    placer->time = clock_convert(&placer->source->clock, time);
    placer->process = pid_resolve(&placer->resolver, pid, placer->time);
    placer->writer = placer->process == NO_INDEX ? ~(uint64_t)pid : placer->process;
    if (placer->process == NO_INDEX)
        warnings_add(placer->warnings, &warning_unknown_process, placer->source->dump->path, offset,
                     "process %u wrote this record, and cannot be found in the recording",
                     (unsigned)pid);
}

static void place(struct placer *placer, uint64_t address, uint64_t size, uint32_t load)
{
    struct timeline *timeline = placer->timeline;
    const struct scan *scan = timeline->scan;
    uint32_t process = placer->process == NO_INDEX ? placer->source->process : placer->process;
    uint64_t birth = scan->processes.list.items[process].birth;
    struct placement placement = {
        .span = {address, saturating_add(address, size), max_u64(placer->time, birth)},
        .layer = process,
        .source = placer->source_index,
        .load = load,
        .predates_recording = !birth && placer->time < scan->first_time,
    };
    if (placement.span.start == placement.span.end)
        return;
    if (placer->process != NO_INDEX)
        *ARRAY_PUSH(&timeline->placements) = placement;
    if (timeline->layers.count == scan->processes.list.count)
        return;
    uint64_t when = clock_is_exact(&placer->source->clock) ? placement.span.time : END_OF_TIME;
    placement.layer = timeline_shared_layer(
        timeline, processes_mapping_at(&scan->processes, process, address, when, NULL));
    if (placement.layer != NO_INDEX)
        *ARRAY_PUSH(&timeline->placements) = placement;
}

/* In the order of the file, which decides between records of one time. */
static void place_gaps_up_to(struct placer *placer, uint64_t offset)
{
    const struct dump *dump = placer->source->dump;
    while (placer->placed_gaps < dump->gaps.count &&
           dump->gaps.items[placer->placed_gaps].offset <= offset) {
        const struct dump_gap *gap = &dump->gaps.items[placer->placed_gaps++];
        begin_record(placer, gap->pid, gap->time, gap->offset);
        place(placer, gap->address, gap->size, NO_INDEX);
    }
}

static void place_load(struct placer *placer, uint32_t index)
{
    const struct dump *dump = placer->source->dump;
    const struct dump_load *load = &dump->loads.items[index];
    place_gaps_up_to(placer, load->offset);
    begin_record(placer, load->pid, load->time, load->offset);
    place(placer, load->address, load->size, index);
    if (dump->moves.count && load->size)
        *number_map_at(&placer->occupants, placer->writer, load->address) = index + UINT64_C(1);
}

/* Another thread may have logged new code at the old address before this move was written. */
static bool leaves_a_gap(const struct placer *placer, const struct dump_move *move,
                         const uint64_t *occupant, uint32_t load)
{
    if (placer->source->clock.kind == CLOCK_KIND_NONE || move->old_address == move->new_address)
        return false;
    if (occupant)
        return *occupant == load + UINT64_C(1);
    return placer->process != NO_INDEX &&
           placer->timeline->scan->processes.list.items[placer->process].parent != NO_INDEX;
}

static void place_move(struct placer *placer, const struct dump_move *move)
{
    const struct dump *dump = placer->source->dump;
    place_gaps_up_to(placer, move->offset);
    begin_record(placer, move->pid, move->time, move->offset);
    const uint64_t *occupant =
        number_map_find(&placer->occupants, placer->writer, move->old_address);
    uint32_t load = move->load;
    uint32_t size = load == NO_INDEX ? move->size : dump->loads.items[load].size;
    if (leaves_a_gap(placer, move, occupant, load)) {
        place(placer, move->old_address, size, NO_INDEX);
        *number_map_at(&placer->occupants, placer->writer, move->old_address) = 0;
    }
    place(placer, move->new_address, size, load);
    *number_map_at(&placer->occupants, placer->writer, move->new_address) = load + UINT64_C(1);
    /* An estimated clock cannot tell what was moved, if only the old address says so. */
    if (load == NO_INDEX && placer->process != NO_INDEX &&
        placer->source->clock.kind != CLOCK_KIND_ESTIMATED)
        *ARRAY_PUSH(&placer->foreign->list) = (struct foreign_move){
            placer->time, placer->process, move->old_address, move->new_address, size};
}

/* Other code may have been put over some or all of the function before its removal was logged. */
static void place_removal(struct placer *placer, const struct dump_removal *removal,
                          const struct span_index *index, const struct placement *placements)
{
    const struct dump *dump = placer->source->dump;
    begin_record(placer, dump->header.pid, removal->time, removal->offset);
    uint64_t birth = placer->timeline->scan->processes.list.items[placer->source->process].birth;
    uint64_t end = saturating_add(removal->address, dump->loads.items[removal->load].size);
    uint64_t gap = removal->address;
    for (uint64_t address = gap; address < end;) {
        struct span_bounds bounds = SPAN_UNBOUNDED;
        uint32_t found = span_find(index, address, max_u64(placer->time, birth), &bounds);
        uint64_t next = min_u64(bounds.end, end);
        if (found == NO_INDEX || placements[found].load != removal->load) {
            place(placer, gap, address - gap, NO_INDEX);
            gap = next;
        }
        address = next;
    }
    place(placer, gap, end - gap, NO_INDEX);
}

/* `first` is the source's first placement. Without times, nothing can be known to be gone. */
static void place_removals(struct placer *placer, size_t first)
{
    const struct source *source = placer->source;
    if (!source->dump->removals.count || source->clock.kind == CLOCK_KIND_NONE)
        return;
    ARRAY(struct placement) own = {0};
    for (size_t i = first; i < placer->timeline->placements.count; i++)
        if (placer->timeline->placements.items[i].layer == source->process)
            *ARRAY_PUSH(&own) = placer->timeline->placements.items[i];
    if (!own.count)
        return;
    ARRAY_SORT_BY(&own, span.time);
    struct span_index index = {0};
    span_index_build(&index, SPAN_ARRAY(&own), 0, own.count, NULL);
    ARRAY_FOR_EACH(removal, &source->dump->removals)
        place_removal(placer, removal, &index, own.items);
    span_index_free(&index);
    free(own.items);
}

void place_source(struct timeline *timeline, uint32_t source, struct foreign_moves *foreign,
                  struct warnings *warnings)
{
    struct placer placer = {
        .timeline = timeline,
        .source = &timeline->sources->list.items[source],
        .source_index = source,
        .foreign = foreign,
        .warnings = warnings,
    };
    const struct dump *dump = placer.source->dump;
    placer.resolver =
        pid_resolver_begin(&timeline->scan->processes, placer.source, &timeline->pids_in_doubt);
    ARRAY_RESERVE(&timeline->placements, dump->loads.count);
    size_t first = timeline->placements.count;
    uint32_t load = 0;
    ARRAY_FOR_EACH(move, &dump->moves) {
        for (; load < dump->loads.count && dump->loads.items[load].offset < move->offset; load++)
            place_load(&placer, load);
        place_move(&placer, move);
    }
    for (; load < dump->loads.count; load++)
        place_load(&placer, load);
    place_gaps_up_to(&placer, UINT64_MAX);
    place_removals(&placer, first);
    pid_resolver_end(&placer.resolver);
    number_map_free(&placer.occupants);
}
