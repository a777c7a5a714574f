#include "report/report.h"

#include <inttypes.h>

#include "analysis/warning_kinds.h"
#include "base/progress.h"
#include "perfdata/event_names.h"
#include "report/choice.h"
#include "report/compilations.h"
#include "report/interpreted.h"
#include "report/stacks.h"
#include "report/unsampled_row.h"
#include "report/warning_kinds.h"

/* Less unnamed code than this is usual: no runtime logs every stub. */
#define USUAL_UNNAMED_PERCENT 5u
#define MINOR_RUNTIME_PERCENT 3u

struct step {
    uint32_t location;
    uint32_t node;
};

struct collector {
    struct report *report;
    const struct sample_choice *choice;
    bool needs_samples;
    struct stack_reader stacks;
    bool has_states;
    struct sample_walk sample;
    struct number_map thread_index;
    ARRAY(uint32_t) roots; /* by thread: its process's node, or NO_INDEX if it is not chosen */
    ARRAY(struct step) last_path; /* the last stack, from below its root */
    uint32_t last_root;
    uint64_t *samples; /* by process */
};

static uint32_t add_root(struct profile *profile, const char *command)
{
    uint32_t module = profile_module(profile, CODE_PROCESS, "", "");
    return profile_node(profile, NO_INDEX,
                        profile_label(profile, module, command, CATEGORY_UNKNOWN));
}

static void add_thread(struct collector *collector, uint32_t name, uint32_t state)
{
    struct report *report = collector->report;
    struct profile *profile = &report->profile;
    const struct sample_walk *sample = &collector->sample;
    const char *command = sample->process == NO_INDEX
                              ? ""
                              : report->analysis.scan.processes.list.items[sample->process].command;
    if (!*command)
        command = sample->fields.pid ? "[unknown]" : "swapper";
    struct thread thread = {.pid = sample->fields.pid, .tid = sample->fields.tid};
    thread.name = thread.command = profile_string(profile, command);
    if (name != NO_INDEX)
        thread.name = profile_string(profile, report->inventory.threads.names.strings.items[name]);
    if (state != NO_INDEX)
        thread.state = profile_string(profile, report->inventory.state_names.strings.items[state]);
    thread.is_waiting =
        profile->has_waits && strcmp(profile_text(profile, thread.state), PERFDATA_WAITING) == 0;
    *ARRAY_PUSH(&profile->threads) = thread;
    *ARRAY_PUSH(&collector->roots) =
        choice_takes(collector->choice, profile, &thread) ? add_root(profile, command) : NO_INDEX;
}

static uint32_t find_state(const struct collector *collector, struct cursor body)
{
    if (!collector->has_states)
        return NO_INDEX;
    cursor_take(&body, body.left - sizeof(uint64_t));
    const uint64_t *name =
        number_map_find(&collector->report->inventory.states, cursor_u64(&body), 0);
    return name ? (uint32_t)*name : NO_INDEX;
}

static uint32_t find_thread(struct collector *collector)
{
    const struct sample_walk *sample = &collector->sample;
    uint32_t name =
        thread_names_find(&collector->report->inventory.threads, sample->fields.tid, sample->time);
    uint32_t state = find_state(collector, sample->record.body);
    uint64_t *known = number_map_at(&collector->thread_index,
                                    (uint64_t)sample->process << 32 | sample->fields.tid,
                                    (uint64_t)name << 32 | state);
    if (!*known) {
        add_thread(collector, name, state);
        *known = collector->roots.count;
    }
    return (uint32_t)(*known - 1);
}

/* Most of a stack is that of the sample before, and needs no search. */
static uint32_t find_leaf(struct collector *collector, uint32_t root)
{
    const uint32_t *next = collector->stacks.locations.items + collector->stacks.locations.count;
    size_t depth = collector->stacks.locations.count;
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
static struct cost cost_of(const struct profile *profile, const struct sample_walk *sample)
{
    uint64_t period = profile->has_waits ? sample_walk_event(sample)->period : 0;
    uint64_t samples = period ? saturating_add(sample->weight, period / 2) / period : 1;
    return (struct cost){min_u64(max_u64(samples, 1), UINT32_MAX), sample->weight};
}

static void collect_sample(struct collector *collector)
{
    struct report *report = collector->report;
    struct sample_walk *sample = &collector->sample;
    uint32_t thread = find_thread(collector);
    uint32_t root = collector->roots.items[thread];
    struct cost cost = cost_of(&report->profile, sample);
    int64_t time = scan_elapsed(sample->scan, sample->time);
    if (root == NO_INDEX || !choice_takes_time(collector->choice, time)) {
        report->samples_not_chosen += cost.samples;
        return;
    }
    if (sample->process != NO_INDEX)
        collector->samples[sample->process]++;
    stack_read(&collector->stacks, sample);
    if (sample->is_cut)
        cost_add(&report->cut_stacks, cost);
    uint32_t stack = profile_add_cost(&report->profile, find_leaf(collector, root), thread, cost);
    if (collector->needs_samples)
        *ARRAY_PUSH(&report->profile.samples) =
            (struct timed_sample){time, cost.period, (uint32_t)cost.samples, stack};
}

static int earlier_first(const void *left, const void *right)
{
    const struct timed_sample *a = left;
    const struct timed_sample *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->stack, b->stack);
}

static uint64_t count_unnamed_jit_samples(const struct profile *profile)
{
    uint64_t count = 0;
    ARRAY_FOR_EACH(stack, &profile->stacks) {
        uint32_t function = node_location(profile, stack->leaf)->function;
        if (!profile->functions.items[function].is_named &&
            function_module(profile, function)->kind == CODE_JIT)
            count += stack->cost.samples;
    }
    return count;
}

static void warn_of_count(struct report *report, const struct warning_kind *kind, uint64_t count,
                          const char *what)
{
    if (count)
        warnings_add(&report->analysis.warnings, kind, report->analysis.scan.recording.name,
                     NO_OFFSET, "%" PRIu64 " %s", count, what);
}

static void warn_of_totals(struct report *report, const struct stack_reader *stacks)
{
    warn_of_count(report, &warning_samples_lost, report->analysis.scan.lost_count,
                  "samples were lost while recording");
    warn_of_count(report, &warning_samples_in_doubt, stacks->samples_in_doubt,
                  "samples at reused addresses are in doubt");
    warn_of_count(report, &warning_stack_too_deep, stacks->samples_too_deep,
                  "stacks are past the limit of 16384 frames, inlined ones included");
    uint64_t unnamed = count_unnamed_jit_samples(&report->profile);
    if (unnamed * 100 > report->profile.total.samples * USUAL_UNNAMED_PERCENT &&
        !warnings_reach(&report->analysis.warnings, SEVERITY_FAILURE))
        warn_of_count(report, &warning_unnamed_jit_code, unnamed,
                      "samples are in generated code that no dump or perf map names");
}

/* A program is mapped before its libraries. A forked process runs its parent's. */
static const char *program_of(const struct processes *processes, uint32_t index)
{
    if (index == NO_INDEX)
        return "";
    const struct process *process = &processes->list.items[index];
    while (process->parent != NO_INDEX)
        process = &processes->list.items[process->parent];
    for (size_t i = 0; i < process->mapping_count; i++) {
        const struct mapping *mapping = &processes->mappings.items[process->first_mapping + i];
        const char *path = mapping_file(processes, mapping)->path;
        if (mapping->kind == MEMORY_FILE && mapping->protection & PERFDATA_PROT_EXEC &&
            *path == '/')
            return path;
    }
    return "";
}

static uint32_t busiest_process(const uint64_t *samples, size_t count)
{
    uint32_t busiest = NO_INDEX;
    for (uint32_t i = 0; i < count; i++)
        if (samples[i] > (busiest == NO_INDEX ? 0 : samples[busiest]))
            busiest = i;
    return busiest;
}

static void note_what_is_not_shown(struct report *report, const uint64_t *samples)
{
    const struct processes *processes = &report->analysis.scan.processes;
    uint64_t by_runtime[MOST_RUNTIMES] = {0};
    uint64_t total = 0;
    for (size_t i = 0; i < processes->list.count; i++) {
        if (!samples[i])
            continue;
        const struct runtime *runtime = runtime_of_process(processes, &processes->list.items[i]);
        if (runtime->not_shown)
            by_runtime[runtime - runtimes] += samples[i];
        total += samples[i];
    }
    for (size_t i = 0; i < runtime_count; i++)
        if (by_runtime[i] * 100 > total * MINOR_RUNTIME_PERCENT)
            report->not_shown[report->not_shown_count++] = runtimes[i].not_shown;
    const char *interpreted = interpreted_methods_note(&report->profile);
    if (interpreted)
        report->not_shown[report->not_shown_count++] = interpreted;
}

static bool collect(struct report *report, const struct report_options *options,
                    struct error *error)
{
    const struct scan *scan = &report->analysis.scan;
    const struct recording *recording = &scan->recording;
    struct sites sites;
    sites_init(&sites, &report->analysis, &options->naming, &report->analysis.warnings);
    struct resolver *resolver = resolver_create(
        &(struct resolver_setup){&report->analysis, &report->inventory.kernel, &options->naming,
                                 &options->needs, &report->profile, &sites.binaries});
    struct collector collector = {
        .report = report,
        .choice = &options->choice,
        .needs_samples = options->needs.needs_samples,
        .stacks = {.analysis = &report->analysis,
                   .resolver = resolver,
                   .unwinder = unwinder_create(&sites)},
        .has_states =
            event_has_states(&recording->events.list.items[report->event], recording->swap),
        .sample = sample_walk_begin(scan, 0, recording->end, &report->analysis.warnings, error),
        .samples = memory_zeroed(scan->processes.list.count + 1, sizeof(uint64_t)),
    };
    report->profile.has_waits =
        event_counts_wall_time(&recording->events.list.items[report->event], recording->swap);
    progress_begin("naming samples", recording->end);
    while (sample_walk_next(&collector.sample))
        if (collector.sample.fields.event == report->event)
            collect_sample(&collector);
    unwinders_finish(&collector.stacks.unwinder, 1);
    ARRAY_SORT(&report->profile.samples, earlier_first);
    if (options->needs.needs_compilations)
        list_compilations(&report->profile, &report->analysis, &options->choice, resolver);
    warn_of_totals(report, &collector.stacks);
    note_what_is_not_shown(report, collector.samples);
    uint32_t busiest = busiest_process(collector.samples, scan->processes.list.count);
    report->profile.program =
        profile_string(&report->profile, program_of(&scan->processes, busiest));

    resolver_destroy(resolver);
    sites_free(&sites);
    free(collector.samples);
    free(collector.stacks.locations.items);
    number_map_free(&collector.thread_index);
    free(collector.roots.items);
    free(collector.last_path.items);
    return sample_walk_end(&collector.sample);
}

static void describe_profile(struct report *report)
{
    const struct scan *scan = &report->analysis.scan;
    struct profile *profile = &report->profile;
    char *name = event_name(&scan->recording, report->event);
    profile->event = profile_string(profile, name);
    free(name);
    profile->title = profile_string(profile, scan->recording.name);
    const struct event *event = &scan->recording.events.list.items[report->event];
    profile->period_is_time =
        event_is_clock(event) && (event->period || event->sample_type & PERFDATA_SAMPLE_PERIOD);
    profile->start_time = recorded_wall_time(&scan->recording, scan->first_time);
    profile->duration = scan->last_time - scan->first_time;
    profile->first_sample = scan->first_sample_time - scan->first_time;
}

static bool make_profile(struct report *report, const struct report_options *options,
                         struct error *error)
{
    const struct scan *scan = &report->analysis.scan;
    struct analysis_options reading = options->analysis;
    reading.listener = inventory_listener(&report->inventory);
    if (!analysis_open(&report->analysis, &reading, error))
        return false;
    inventory_finish(&report->inventory);
    if (!choice_find_event(&options->choice, scan, &report->event, error) ||
        !collect(report, options, error) || !analysis_check_dumps(&report->analysis, error))
        return false;
    describe_profile(report);
    add_unsampled_row(report, &options->choice);
    if (!report->profile.total.samples)
        choice_describe_miss(&options->choice, &report->profile, scan->recording.name, error);
    return report->profile.total.samples;
}

bool report_open(struct report *report, const struct report_options *options, struct error *error)
{
    *report = (struct report){0};
    profile_init(&report->profile);
    bool ok = make_profile(report, options, error);
    progress_end();
    return ok;
}

void report_close(struct report *report)
{
    profile_free(&report->profile);
    inventory_free(&report->inventory);
    analysis_close(&report->analysis);
}
