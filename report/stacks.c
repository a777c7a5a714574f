/*
 * A batch of slices is gathered, and then its new spots are described, both on several threads. One
 * thread adds it to the profile, in the recording's order, while the others gather the next batch.
 */
#include "report/stacks.h"

#include "base/progress.h"
#include "report/choice.h"
#include "report/compilations.h"
#include "report/gathering.h"
#include "report/resolver.h"

#define BATCH 16u

struct step {
    uint32_t location;
    uint32_t node;
};

struct batch {
    size_t first_slice;
    size_t count;
    struct gathered_slice slices[BATCH];
};

struct collector {
    struct report *report;
    const struct report_options *options;
    struct stack_totals *totals;
    struct gathering gathering;
    struct resolver *resolver;
    struct batch batches[2];
    struct batch *gathered, *next;

    struct resolved_stack stack;
    struct number_map thread_index;
    ARRAY(uint32_t) roots; /* by thread: its process's node, or NO_INDEX if it is not chosen */
    ARRAY(struct step) last_path; /* the last stack, from below its root */
    uint32_t last_root;
};

static uint32_t add_root(struct profile *profile, const char *command)
{
    uint32_t module = profile_module(profile, CODE_PROCESS, "", "");
    return profile_node(profile, NO_INDEX,
                        profile_label(profile, module, command, CATEGORY_UNKNOWN));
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
        *ARRAY_PUSH(&collector->roots) =
            choice_takes(&collector->options->choice, profile, &thread)
                ? add_root(profile, profile_text(profile, thread.command))
                : NO_INDEX;
        *known = collector->roots.count;
    }
    return (uint32_t)(*known - 1);
}

/* Most of a stack is that of the sample before, and needs no search. */
static uint32_t find_leaf(struct collector *collector, uint32_t root)
{
    const uint32_t *next = collector->stack.locations.items + collector->stack.locations.count;
    size_t depth = collector->stack.locations.count;
    size_t known = root == collector->last_root ? collector->last_path.count : 0;
    size_t shared = 0;
    uint32_t node = root;
    for (; shared < known && shared < depth &&
           collector->last_path.items[shared].location == next[-1];
         next--)
        node = collector->last_path.items[shared++].node;
    collector->last_root = root;
    for (collector->last_path.count = shared; collector->last_path.count < depth;) {
        node = profile_node(&collector->report->profile, node, *--next);
        *ARRAY_PUSH(&collector->last_path) = (struct step){*next, node};
    }
    return node;
}

/* A whole wait is stored as one sample. It counts as those that it saved. */
static struct cost cost_of(const struct report *report, uint64_t weight)
{
    const struct event *event = &report->analysis.scan.recording.events.list.items[report->event];
    uint64_t period = report->profile.has_waits ? event->period : 0;
    uint64_t samples = period ? saturating_add(weight, period / 2) / period : 1;
    return (struct cost){min_u64(max_u64(samples, 1), UINT32_MAX), weight};
}

static void add_sample(struct collector *collector, const struct gathered_sample *sample,
                       const uint32_t *spots)
{
    struct report *report = collector->report;
    uint32_t thread = find_thread(collector, &sample->thread);
    uint32_t root = collector->roots.items[thread];
    struct cost cost = cost_of(report, sample->weight);
    if (!sample->frame_count) {
        report->samples_not_chosen += cost.samples;
        return;
    }
    resolver_find_stack(collector->resolver, spots, sample->frame_count, sample->is_cut,
                        &collector->stack);
    if (sample->thread.process != NO_INDEX)
        collector->totals->samples_by_process[sample->thread.process]++;
    collector->totals->samples_in_doubt += sample->is_in_doubt;
    collector->totals->samples_too_deep += collector->stack.is_too_deep;
    if (sample->is_cut || collector->stack.is_too_deep)
        cost_add(&report->cut_stacks, cost);
    uint32_t stack = profile_add_cost(&report->profile, find_leaf(collector, root), thread, cost);
    if (collector->options->needs.needs_samples)
        *ARRAY_PUSH(&report->profile.samples) =
            (struct timed_sample){scan_elapsed(&report->analysis.scan, sample->time), cost.period,
                                  (uint32_t)cost.samples, stack};
}

static void add_batch(struct collector *collector, const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        size_t frame = 0;
        ARRAY_FOR_EACH(sample, &batch->slices[i].samples) {
            add_sample(collector, sample,
                       sample->frame_count ? &batch->slices[i].frames.items[frame] : NULL);
            frame += sample->frame_count;
        }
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

static void free_collector(struct collector *collector)
{
    for (size_t i = 0; i < LENGTH_OF(collector->batches); i++)
        for (size_t j = 0; j < BATCH; j++) {
            free(collector->batches[i].slices[j].samples.items);
            free(collector->batches[i].slices[j].frames.items);
        }
    resolver_destroy(collector->resolver);
    free(collector->stack.locations.items);
    number_map_free(&collector->thread_index);
    free(collector->roots.items);
    free(collector->last_path.items);
}

bool stacks_collect(struct report *report, const struct report_options *options,
                    struct stack_totals *totals, struct error *error)
{
    struct analysis *analysis = &report->analysis;
    const struct scan *scan = &analysis->scan;
    const struct kernel_layout *kernel = &report->inventory.kernel;
    *totals = (struct stack_totals){
        .samples_by_process = memory_zeroed(scan->processes.list.count + 1, sizeof(uint64_t))};
    struct warnings warnings = {.is_sorted = true};
    struct sites sites;
    sites_init(&sites, analysis, &options->naming, &warnings);
    struct spots spots = {
        .timeline = &analysis->timeline, .kernel = kernel, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct resolver_setup naming = {
        {analysis, kernel, &options->naming, &sites.binaries, &warnings},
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
                      .sites = &sites,
                      .spots = &spots,
                      .warnings = &warnings},
        .resolver = resolver_create(&naming),
    };
    progress_begin("naming samples", scan->recording.end);
    bool ok = add_batches(&collector, error);
    gathering_finish(&collector.gathering);
    if (ok && options->needs.needs_compilations)
        list_compilations(&report->profile, analysis, &sites.binaries, &options->choice,
                          collector.resolver);
    warnings_merge(&analysis->warnings, &warnings);
    free_collector(&collector);
    spots_free(&spots);
    sites_free(&sites);
    warnings_free(&warnings);
    return ok;
}
