#include "inject/rewrite.h"

/* Above any real thread id, which Linux keeps below 2^22. */
#define FIRST_MADE_UP_TID (1u << 30)
#define USES_AHEAD 8

struct rewrite {
    struct rewriter *rewriter;
    const struct timeline *timeline;
    const struct plan *plan;
    const struct image_store *store;
    size_t markers_passed;
    struct buffer records;
    struct buffer path;
};

/* The marker of a dump that was not used stays, so that it can be injected once it turns up. */
static void copy_until(struct rewrite *rewrite, uint64_t position)
{
    const struct scan *scan = rewrite->timeline->scan;
    const struct sources *sources = rewrite->timeline->sources;
    for (; rewrite->markers_passed < scan->markers.count; rewrite->markers_passed++) {
        const struct marker *marker = &scan->markers.items[rewrite->markers_passed];
        if (marker->position >= position)
            break;
        if (source_owner(sources, &sources->list.items[marker->source])->state != SOURCE_USED)
            continue;
        rewriter_copy_until(rewrite->rewriter, marker->position);
        rewriter_skip(rewrite->rewriter, marker->size);
    }
    rewriter_copy_until(rewrite->rewriter, position);
}

static void describe_memory(const struct rewrite *rewrite, const struct mapping *mapping,
                            struct mmap_event *event)
{
    if (!mapping) {
        event->path = "//anon";
        event->file_offset = event->start;
        return;
    }
    const struct mapped_file *file = mapping_file(&rewrite->timeline->scan->processes, mapping);
    event->path = file->path;
    event->identity = file->identity;
    event->file_offset = mapping->file_offset + (event->start - mapping->span.start);
    event->protection = mapping->protection;
    event->flags = mapping->flags;
}

/* The id goes in the record itself: with a device and inode too, perf 6.12 gets very slow. */
static void describe_image(struct rewrite *rewrite, const struct use *use,
                           const struct placement *placement, struct mmap_event *event)
{
    const struct planned_function *function = &rewrite->plan->functions.items[use->function];
    const struct planned_image *planned = &rewrite->plan->images.items[function->image];
    event->path = image_store_path(rewrite->store, planned, &rewrite->path);
    event->identity.build_id_size = IMAGE_BUILD_ID_SIZE;
    memcpy(event->identity.build_id, planned->image.build_id, IMAGE_BUILD_ID_SIZE);
    event->file_offset = function->offset + (event->start - placement->span.start);
    if (use->kind == USE_TABLES) {
        event->start = planned->image.tables_address;
        event->size = planned->image.tables_size;
        event->file_offset = planned->image.tables_offset;
        event->protection = PERFDATA_PROT_READ;
    }
}

/*
 * perf's libunwind remembers frames by address, until a thread that it knows by name calls exec.
 * A made-up thread does so here, so that new code at an old address is unwound by its own rules.
 */
static void forget_frames(struct rewrite *rewrite, const struct process *process, uint64_t time)
{
    const struct recording *recording = &rewrite->timeline->scan->recording;
    struct comm_event event = {process->pid, FIRST_MADE_UP_TID | process->pid, false,
                               process->command};
    comm_event_append(recording, &rewrite->records, &event, time);
    event.is_exec = true;
    comm_event_append(recording, &rewrite->records, &event, time);
}

/* With each function, since whatever covered that has most likely covered this too. */
static void map_first_byte(struct rewrite *rewrite, const struct use *use, struct mmap_event event)
{
    const struct plan *plan = rewrite->plan;
    const struct planned_image *planned =
        &plan->images.items[plan->functions.items[use->function].image];
    if (!planned->maps_first_byte)
        return;
    event.start -= event.file_offset;
    event.size = 1;
    event.file_offset = 0;
    event.protection = PERFDATA_PROT_READ;
    mmap_event_append(&rewrite->timeline->scan->recording, &rewrite->records, &event, use->time);
}

/* A perf map still lists code that has moved away or been removed. */
static bool must_hide_from_map(const struct rewrite *rewrite, const struct use *use,
                               const struct mapping *mapping)
{
    return use->placement == NO_INDEX ||
           (rewrite->timeline->layers.items[use->process].has_met_map &&
            (!mapping || mapping->kind == MEMORY_ANONYMOUS));
}

static void append_use(struct rewrite *rewrite, const struct uses *uses, const struct use *use)
{
    const struct scan *scan = rewrite->timeline->scan;
    const struct process *process = &scan->processes.list.items[use->process];
    const struct placement *placements = rewrite->timeline->placements.items;
    struct span span = use->reach ? use_reach(uses, use) : placements[use->placement].span;
    const struct mapping *mapping =
        use->mapping == NO_INDEX ? NULL : &scan->processes.mappings.items[use->mapping];
    struct mmap_event event = {
        .pid = process->pid,
        .tid = use->time < process->exit ? process->pid : use->tid,
        .start = max_u64(span.start, mapping ? mapping->span.start : 0),
        .protection = PERFDATA_PROT_READ | PERFDATA_PROT_EXEC,
        .flags = PERFDATA_MAP_PRIVATE,
    };
    event.size = min_u64(span.end, mapping ? mapping->span.end : UINT64_MAX) - event.start;
    if (use->kind == USE_MEMORY)
        describe_memory(rewrite, mapping, &event);
    else
        describe_image(rewrite, use, &placements[use->placement], &event);
    if (use->kind == USE_MEMORY && must_hide_from_map(rewrite, use, mapping))
        event.path = UNNAMED_CODE_PATH;
    mmap_event_append(&scan->recording, &rewrite->records, &event, use->time);
    if (use->kind == USE_FUNCTION || use->kind == USE_EARLY_FUNCTION)
        map_first_byte(rewrite, use, event);
    if (use->kind == USE_FUNCTION && scan->has_copied_stacks &&
        rewrite->plan->functions.items[use->function].is_overlaid)
        forget_frames(rewrite, process, use->time);
}

void rewrite_records(struct rewriter *rewriter, const struct timeline *timeline,
                     const struct uses *uses, const struct plan *plan,
                     const struct image_store *store)
{
    struct rewrite rewrite = {rewriter, timeline, plan, store,
                              .records = {.swap = timeline->scan->recording.swap}};
    ARRAY_FOR_EACH(use, &uses->list) {
        if (rewriter->sink.failed)
            break;
        if (use == uses->list.items || use[-1].time != use->time)
            copy_until(&rewrite, scan_position_for(timeline->scan, use->time));
        if (ARRAY_LAST(&uses->list) - use >= USES_AHEAD && use[USES_AHEAD].kind != USE_MEMORY) {
            __builtin_prefetch(&timeline->placements.items[use[USES_AHEAD].placement]);
            __builtin_prefetch(&plan->functions.items[use[USES_AHEAD].function]);
        }
        append_use(&rewrite, uses, use);
        rewriter_insert(rewriter, &rewrite.records);
    }
    copy_until(&rewrite, timeline->scan->recording.end);
    free(rewrite.records.items);
    free(rewrite.path.items);
}
