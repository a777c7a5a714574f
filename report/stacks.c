/*
 * A batch of slices is gathered, and then its new spots are described, both on several threads. One
 * thread adds it to the profile, in the recording's order, while the others gather the next batch.
 * The last batch joins the tree while the compilations are named.
 */
#include "report/stacks.h"

#include "base/progress.h"
#include "perfdata/event_names.h"
#include "report/choice.h"
#include "report/compilations.h"
#include "report/gathering.h"
#include "report/resolver.h"
#include "report/stack_queue.h"

#define BATCH 16u

struct batch {
    size_t first_slice;
    size_t count;
    struct gathered_slice slices[BATCH];
};

struct collected_thread {
    uint32_t root; /* its process's location, or NO_INDEX if it is not chosen */
    bool has_stacks;
};

struct collector {
    struct report *report;
    const struct report_options *options;
    struct stack_totals *totals;
    struct gathering gathering;
    struct resolver *resolver;
    struct batch batches[2];
    struct batch *gathered, *next;
    bool is_whole;

    struct stack_queue queue;
    struct number_map thread_index;
    ARRAY(struct collected_thread) threads;
    struct number_map pids; /* of the processes that have stacks */
};

static uint32_t add_root(struct collector *collector, const char *command)
{
    struct profile *profile = &collector->report->profile;
    uint32_t module = profile_module(profile, CODE_PROCESS, "", "");
    uint32_t root = profile_label(profile, module, command, CATEGORY_UNKNOWN);
    *ARRAY_PUSH(&collector->queue.stacks) = (struct queued_stack){.root = root};
    return root;
}

static uint32_t find_thread(struct collector *collector, const struct thread_key *key)
{
    uint64_t *known = thread_key_entry(&collector->thread_index, key);
    if (!*known) {
        struct report *report = collector->report;
        struct profile *profile = &report->profile;
        struct thread thread =
            thread_describe(key, &report->analysis.scan, &report->inventory, profile);
        *ARRAY_PUSH(&profile->threads) = thread;
        *ARRAY_PUSH(&collector->threads) = (struct collected_thread){
            .root = choice_takes(&collector->options->choice, profile, &thread)
                        ? add_root(collector, profile_text(profile, thread.command))
                        : NO_INDEX};
        *known = collector->threads.count;
    }
    return (uint32_t)(*known - 1);
}

static struct cost cost_of(const struct report *report, uint64_t weight)
{
    const struct event *event = &report->analysis.scan.recording.events.list.items[report->event];
    return (struct cost){report->profile.has_waits ? event_samples_in(event, weight) : 1, weight};
}

static void add_sample(struct collector *collector, const struct gathered_sample *sample,
                       const uint32_t *spots)
{
    struct report *report = collector->report;
    uint32_t thread = find_thread(collector, &sample->thread);
    uint32_t root = collector->threads.items[thread].root;
    struct cost cost = cost_of(report, sample->weight);
    if (!sample->frame_count) {
        report->samples_not_chosen += cost.samples;
        return;
    }
    struct stack_queue *queue = &collector->queue;
    size_t start = queue->locations.count;
    bool is_too_deep = resolver_find_stack(collector->resolver, spots, sample->frame_count,
                                           sample->is_cut, &queue->locations);
    if (sample->thread.process != NO_INDEX)
        collector->totals->samples_by_process[sample->thread.process]++;
    collector->totals->samples_in_doubt += sample->is_in_doubt;
    collector->totals->samples_too_deep += is_too_deep;
    if (sample->is_cut || is_too_deep)
        cost_add(&report->cut_stacks, cost);
    if (!collector->threads.items[thread].has_stacks) {
        collector->threads.items[thread].has_stacks = true;
        number_map_at(&collector->pids, report->profile.threads.items[thread].pid, 0);
    }
    *ARRAY_PUSH(&queue->stacks) =
        (struct queued_stack){cost, scan_elapsed(&report->analysis.scan, sample->time), thread,
                              root, (uint32_t)(queue->locations.count - start)};
}

static void drain(struct collector *collector)
{
    stack_queue_drain(&collector->queue, &collector->report->profile,
                      collector->options->needs.needs_samples);
}

static void add_batch(struct collector *collector, const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        size_t frame = 0;
        resolver_prepare(collector->resolver, batch->slices[i].frames.items,
                         batch->slices[i].frames.count);
        ARRAY_FOR_EACH(sample, &batch->slices[i].samples) {
            add_sample(collector, sample,
                       sample->frame_count ? &batch->slices[i].frames.items[frame] : NULL);
            frame += sample->frame_count;
        }
        if (collector->next->count)
            drain(collector);
    }
}

static bool run_job(void *context, size_t worker, size_t job, struct error *error)
{
    struct collector *collector = context;
    struct batch *next = collector->next;
    if (job)
        return gather_slice(&collector->gathering, worker, next->first_slice + job - 1,
                            &next->slices[job - 1], error);
    if (!next->first_slice)
        analysis_prepare_lines(&collector->report->analysis);
    add_batch(collector, collector->gathered);
    return true;
}

static bool add_batches(struct collector *collector, struct error *error)
{
    size_t slices = collector->report->analysis.scan.recording.slices.count - 1;
    for (size_t round = 0, first = 0;; round++) {
        collector->gathered = &collector->batches[round % 2];
        struct batch *next = collector->next = &collector->batches[1 - round % 2];
        next->first_slice = first;
        next->count = (size_t)min_u64(slices - first, BATCH);
        first += next->count;
        if (!parallel_run(run_job, collector, 1 + next->count, error))
            return false;
        if (!next->count)
            return true;
        resolver_take_spots(collector->resolver, collector->gathering.spots);
    }
}

static bool run_last_job(void *context, size_t worker, size_t job, struct error *error)
{
    (void)worker, (void)error;
    struct collector *collector = context;
    struct report *report = collector->report;
    const struct binaries *binaries = &collector->gathering.sites->binaries;
    if (job) {
        drain(collector);
        ARRAY_FOR_EACH(binary, &binaries->list)
            binary_close_dwarf(*binary);
        return true;
    }
    if (collector->is_whole && collector->options->needs.needs_compilations)
        list_compilations(&report->profile, &report->analysis, binaries,
                          &collector->options->choice, collector->resolver, &collector->pids);
    resolver_destroy(collector->resolver);
    spots_free(collector->gathering.spots);
    return true;
}

static void free_collector(struct collector *collector)
{
    for (size_t i = 0; i < LENGTH_OF(collector->batches); i++)
        for (size_t j = 0; j < BATCH; j++) {
            free(collector->batches[i].slices[j].samples.items);
            free(collector->batches[i].slices[j].frames.items);
        }
    stack_queue_free(&collector->queue);
    number_map_free(&collector->pids);
    number_map_free(&collector->thread_index);
    free(collector->threads.items);
}

void stack_sources_begin(void *context)
{
    struct stack_sources *sources = context;
    sources->warnings.is_sorted = true;
    sites_init(&sources->sites, sources->analysis, sources->naming, &sources->warnings);
    binaries_read_ahead(&sources->sites.binaries);
}

bool stacks_collect(struct report *report, const struct report_options *options,
                    struct stack_sources *sources, struct stack_totals *totals, struct error *error)
{
    struct analysis *analysis = &report->analysis;
    const struct scan *scan = &analysis->scan;
    const struct kernel_layout *kernel = &report->inventory.kernel;
    *totals = (struct stack_totals){
        .samples_by_process = memory_zeroed(scan->processes.list.count + 1, sizeof(uint64_t))};
    struct warnings *warnings = &sources->warnings;
    struct spots spots = {
        .timeline = &analysis->timeline, .kernel = kernel, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct resolver_setup naming = {
        {analysis, kernel, &options->naming, &sources->sites.binaries, warnings},
        &options->needs,
        &report->profile,
        &analysis->warnings,
    };
    struct collector collector = {
        .report = report,
        .options = options,
        .totals = totals,
        .gathering = {.scan = scan,
                      .inventory = &report->inventory,
                      .choice = &options->choice,
                      .event = report->event,
                      .sites = &sources->sites,
                      .spots = &spots,
                      .warnings = warnings},
        .resolver = resolver_create(&naming),
    };
    progress_begin("naming samples", scan->recording.end);
    collector.is_whole = add_batches(&collector, error);
    gathering_finish(&collector.gathering);
    parallel_run(run_last_job, &collector, 2, error);
    sites_free(&sources->sites);
    warnings_merge(&analysis->warnings, warnings);
    free_collector(&collector);
    warnings_free(warnings);
    return collector.is_whole;
}
