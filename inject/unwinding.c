#include "inject/unwinding.h"

#include <unistd.h>

#include "base/files/file.h"
#include "base/progress.h"
#include "base/sort.h"
#include "perfdata/sink.h"
#include "unwind/unwinder.h"

/* Slices are unwound in any order, but written in turn; so this many results are held. */
#define BATCH 12u

struct worker {
    struct unwinding_totals totals;
    ARRAY(uint64_t) chain;
};

struct pass {
    struct analysis *analysis;
    enum unwinding which;
    struct sites sites;
    struct unwinder *unwinders[PARALLEL_MAX_WORKERS];
    struct worker workers[PARALLEL_MAX_WORKERS];
    size_t first_slice;
    struct buffer results[BATCH];
};

bool recording_holds_memory(const struct recording *recording)
{
    ARRAY_FOR_EACH(event, &recording->events.list)
        if (event->sample_type & PERFDATA_SAMPLE_MEMORY_FIELDS)
            return true;
    return false;
}

/* A forked process has its ancestors' code, so they count as one. */
static uint64_t family_of(const struct processes *processes, uint32_t process)
{
    while (processes->list.items[process].parent != NO_INDEX)
        process = processes->list.items[process].parent;
    return process;
}

bool images_would_overlap(const struct timeline *timeline)
{
    const struct processes *processes = &timeline->scan->processes;
    struct extent {
        uint64_t family, start, end;
    };
    ARRAY(struct extent) extents = {0};
    bool overlaps = false;
    ARRAY_FOR_EACH(placement, &timeline->placements) {
        const struct source *source = placement_source(timeline, placement);
        if (overlaps || placement->load == NO_INDEX || source->state != SOURCE_USED)
            continue;
        const struct span *span = &placement->span;
        const struct mapping *mapping =
            processes_mapping_at(processes, source->process, span->start, span->time, NULL);
        overlaps = mapping && mapping->kind == MEMORY_FILE;
        *ARRAY_PUSH(&extents) =
            (struct extent){family_of(processes, source->process), span->start, span->end};
    }
    ARRAY_SORT_BY(&extents, start);
    ARRAY_SORT_BY(&extents, family);
    for (const struct extent *next = extents.items; extents.count > 1; extents.count--, next++)
        overlaps |= next[0].family == next[1].family && next[0].end > next[1].start;
    free(extents.items);
    return overlaps;
}

/* What the kernel gave stays as it is. The user's code follows it. */
static void build_chain(struct worker *worker, const struct sample_walk *sample)
{
    worker->chain.count = 0;
    for (struct cursor chain = sample->fields.callchain; chain.left;) {
        uint64_t word = cursor_u64(&chain);
        if (word == PERFDATA_CONTEXT_USER || word == PERFDATA_CONTEXT_USER_DEFERRED)
            break;
        *ARRAY_PUSH(&worker->chain) = word;
    }
    const struct stack_frame *leaf = sample->frames.items;
    if (!worker->chain.count && leaf->space == SPACE_KERNEL) {
        *ARRAY_PUSH(&worker->chain) = PERFDATA_CONTEXT_KERNEL;
        *ARRAY_PUSH(&worker->chain) = leaf->address;
    }
    size_t kernel_length = worker->chain.count;
    ARRAY_FOR_EACH(frame, &sample->frames) {
        if (frame->space >= SPACE_KERNEL)
            continue;
        if (worker->chain.count == kernel_length)
            *ARRAY_PUSH(&worker->chain) = PERFDATA_CONTEXT_USER;
        *ARRAY_PUSH(&worker->chain) = frame->address;
    }
    if (sample->is_cut) {
        *ARRAY_PUSH(&worker->chain) = PERFDATA_CONTEXT_KERNEL;
        *ARRAY_PUSH(&worker->chain) = PERFDATA_CUT_STACK_ADDRESS;
    }
}

static void rewrite_sample(struct pass *pass, size_t number, struct sample_walk *sample,
                           struct buffer *out)
{
    struct worker *worker = &pass->workers[number];
    uint64_t fields = sample_walk_event(sample)->sample_type;
    bool gets_chain = unwound_gets_new_chains(fields, pass->which);
    struct unwound unwound = {0};
    if (gets_chain)
        unwound = unwinder_read_frames(pass->unwinders[number], sample);
    if (pass->which == UNWIND_SOME_SAMPLES &&
        (!unwound.has_generated_code || unwound.lacks_tables ||
         !(fields & PERFDATA_SAMPLE_CALLCHAIN))) {
        buffer_bytes(out, sample->record.bytes, sample->record.size);
        return;
    }
    if (gets_chain) {
        ARRAY_RESERVE(&worker->chain, 1);
        build_chain(worker, sample);
        worker->totals.unwound++;
        worker->totals.cut += sample->is_cut;
    }
    size_t start = out->count;
    unwound_append_sample(&pass->analysis->scan.recording, &sample->record, pass->which,
                          gets_chain ? worker->chain.items : NULL, worker->chain.count, out);
    /* perf charges a sample's own time to its address, which a stand-in must therefore replace. */
    if (gets_chain && fields & PERFDATA_SAMPLE_IP &&
        is_stand_in_address(sample->frames.items->address))
        buffer_patch(out, start + sizeof(uint64_t) * (fields & PERFDATA_SAMPLE_IDENTIFIER ? 2 : 1),
                     sample->frames.items->address, sizeof(uint64_t));
}

static bool copy_record(const struct pass *pass, const struct record *record, struct buffer *out,
                        struct error *error)
{
    const struct recording *recording = &pass->analysis->scan.recording;
    size_t body = out->count + record->size - record->body.left;
    buffer_bytes(out, record->bytes, record->size);
    if (record->type == PERFDATA_HEADER_ATTR) {
        struct cursor attr = record->body;
        cursor_u32(&attr);
        unwound_change_attr(out, body, cursor_u32(&attr), pass->which);
    }
    if (!record->payload_size)
        return true;
    const struct recording_part *part =
        &recording->parts.items[recording_part_at(recording, record->position)];
    size_t size = (size_t)record->payload_size;
    return input_read(part->fd, part->name,
                      part->offset + (record->position - part->position) + record->size,
                      buffer_extend(out, size), size, error);
}

/* Where no memory may remain, a damaged sample is left out: any of its bytes could be that. */
static bool unwind_slice(void *context, size_t worker, size_t job, struct error *error)
{
    struct pass *pass = context;
    const struct scan *scan = &pass->analysis->scan;
    if (!pass->unwinders[worker])
        pass->unwinders[worker] = unwinder_create(&pass->sites);
    if (pass->which != UNWIND_SOME_SAMPLES)
        unwinder_mend_chains(pass->unwinders[worker]);
    struct buffer *out = &pass->results[job];
    out->swap = scan->recording.swap;
    struct sample_walk walk =
        sample_walk_slice(scan, pass->first_slice + job, &pass->analysis->warnings, error);
    bool ok = true;
    while (ok && walk_next(&walk.records, &walk.record)) {
        if (walk.record.position == scan->recording.first_kernel_record && scan->has_copied_stacks)
            unwound_append_cut_stack_name(&scan->recording, out);
        bool is_sample = walk.record.type == PERFDATA_SAMPLE;
        if (is_sample && sample_walk_take(&walk))
            rewrite_sample(pass, worker, &walk, out);
        else if (!is_sample || pass->which == UNWIND_SOME_SAMPLES)
            ok = copy_record(pass, &walk.record, out, error);
    }
    return sample_walk_end(&walk) && ok;
}

static bool unwind_slices(struct pass *pass, struct sink *sink)
{
    const struct recording *recording = &pass->analysis->scan.recording;
    size_t count = recording->slices.count - 1;
    bool ok = true;
    progress_begin("unwinding stacks", recording->end);
    for (; ok && !sink->failed && pass->first_slice < count; pass->first_slice += BATCH) {
        size_t jobs = (size_t)min_u64(count - pass->first_slice, BATCH);
        ok = parallel_run(unwind_slice, pass, jobs, sink->error);
        for (size_t job = 0; ok && job < jobs; job++)
            sink_drain(sink, &pass->results[job]);
    }
    return sink_finish(sink) && ok;
}

static void end_pass(struct pass *pass, struct unwinding_totals *totals)
{
    for (struct worker *one = pass->workers; one < pass->workers + PARALLEL_MAX_WORKERS; one++) {
        totals->unwound += one->totals.unwound;
        totals->cut += one->totals.cut;
        free(one->chain.items);
    }
    for (size_t i = 0; i < BATCH; i++)
        free(pass->results[i].items);
    unwinders_finish(pass->unwinders, PARALLEL_MAX_WORKERS);
    sites_free(&pass->sites);
}

bool unwind_recording(struct analysis *analysis, enum unwinding which, struct recording *unwound,
                      struct unwinding_totals *totals, struct error *error)
{
    struct sink sink = {.fd = spool_create(error), .name = spool_directory(), .error = error};
    if (sink.fd < 0)
        return false;
    /* Samples that are left as they were have lost nothing, so there is nothing to warn of. */
    struct warnings unsaid = {0};
    struct naming_options naming = {0};
    struct pass pass = {.analysis = analysis, .which = which};
    sites_init(&pass.sites, analysis, &naming,
               which == UNWIND_SOME_SAMPLES ? &unsaid : &analysis->warnings);
    bool ok = unwind_slices(&pass, &sink) && analysis_check_dumps(analysis, error);
    end_pass(&pass, totals);
    warnings_free(&unsaid);
    if (!ok) {
        close(sink.fd);
        return false;
    }
    *unwound = analysis->scan.recording;
    analysis->scan.recording = (struct recording){0};
    unwound_change_events(unwound, which);
    recording_replace_records(unwound, sink.fd, sink.size);
    return true;
}
