#include "report/report.h"

#include <inttypes.h>

#include "analysis/warning_kinds.h"
#include "base/progress.h"
#include "perfdata/event_names.h"
#include "report/choice.h"
#include "report/interpreted.h"
#include "report/own_code.h"
#include "report/rankings/shares.h"
#include "report/stacks.h"
#include "report/unsampled_row.h"
#include "report/warning_kinds.h"

/* Less unnamed code than this is usual: no runtime logs every stub. */
#define USUAL_UNNAMED_PERCENT 5u
#define KEPT_DUMP_BYTES (32u << 20) /* a dump is read three times */
#define MINOR_RUNTIME_PERCENT 3u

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

static void warn_of_totals(struct report *report, const struct stack_totals *stacks)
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
                    struct stack_sources *sources, struct error *error)
{
    const struct scan *scan = &report->analysis.scan;
    const struct recording *recording = &scan->recording;
    report->profile.has_waits =
        event_counts_wall_time(&recording->events.list.items[report->event], recording->swap);
    struct stack_totals totals;
    bool ok = stacks_collect(report, options, sources, &totals, error);
    ARRAY_SORT(&report->profile.samples, earlier_first);
    warn_of_totals(report, &totals);
    note_what_is_not_shown(report, totals.samples_by_process);
    uint32_t busiest = busiest_process(totals.samples_by_process, scan->processes.list.count);
    report->profile.program =
        profile_string(&report->profile, program_of(&scan->processes, busiest));
    free(totals.samples_by_process);
    return ok;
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
    reading.sources.dump.kept_bytes = KEPT_DUMP_BYTES;
    struct stack_sources sources = {.analysis = &report->analysis, .naming = &options->naming};
    reading.meanwhile.run = stack_sources_begin;
    reading.meanwhile.context = &sources;
    if (!analysis_open(&report->analysis, &reading, error) ||
        !choice_find_event(&options->choice, scan, &report->event, error)) {
        if (sources.sites.analysis)
            sites_free(&sources.sites);
        return false;
    }
    inventory_finish(&report->inventory);
    report->profile.runtimes = runtimes_present(&scan->processes);
    if (!collect(report, options, &sources, error) ||
        !analysis_check_dumps(&report->analysis, error))
        return false;
    describe_profile(report);
    add_unsampled_row(report, &options->choice);
    share_by_activity(&report->profile, report->activities);
    if (options->keeps_only_own)
        keep_own_functions(&report->profile);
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
