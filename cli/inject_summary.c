#include "cli/inject_summary.h"

#include <inttypes.h>

#include "analysis/spellings/lookup.h"
#include "base/files/file.h"
#include "base/text.h"
#include "cli/json_output.h"
#include "cli/profile_options.h"
#include "cli/summary/ranking_tables.h"
#include "inject/hottest.h"

#define HOTTEST_IN_JSON 20u
#define LONGEST_USUAL_CHAIN 129u /* the frames that perf shows unasked, and two contexts */

struct dump_totals {
    size_t named; /* by the recording or the user */
    size_t used;
    size_t maps;
    uint64_t loads;
};

static struct dump_totals total_dumps(const struct sources *sources)
{
    struct dump_totals totals = {0};
    struct number_map has_dump = {0}; /* by process */
    ARRAY_FOR_EACH(source, &sources->list)
        if (source->state == SOURCE_USED)
            *number_map_at(&has_dump, source->process, 0) = true;
    ARRAY_FOR_EACH(source, &sources->list) {
        totals.named += source->state != SOURCE_SHARED && source->state != SOURCE_PERF_MAP;
        totals.maps += source->state == SOURCE_PERF_MAP;
        totals.used += source->state == SOURCE_USED;
        /* A runtime that writes both lists its functions in each. */
        if (source->dump &&
            (source->state != SOURCE_PERF_MAP || !number_map_find(&has_dump, source->process, 0)))
            totals.loads += source->dump->loads.count;
    }
    number_map_free(&has_dump);
    return totals;
}

static const struct process *process_of(const struct analysis *analysis,
                                        const struct source *source)
{
    return &analysis->scan.processes.list.items[source->process];
}

static void print_dumps(const struct analysis *analysis)
{
    ARRAY_FOR_EACH(source, &analysis->sources.list) {
        const struct process *process = process_of(analysis, source);
        if (source->state == SOURCE_USED)
            print_line(stderr, "  %s: process %" PRIu32 " (%s), %zu loads, %zu moves, clock %s",
                       source->dump->path, process->pid, process->command,
                       source->dump->loads.count, source->dump->moves.count,
                       clock_kind_names[source->clock.kind]);
        else
            print_line(stderr, "  %s: process %" PRIu32 " (%s), %s", source->path, process->pid,
                       process->command, source_state_names[source->state]);
    }
}

static void print_samples(const struct injection *injection)
{
    const struct tally *total = &injection->selection.total;
    uint64_t named = total->named + total->named_earlier;
    fprintf(stderr,
            "samples:    %" PRIu64 " of %" PRIu64 " in JIT code: %" PRIu64 " named, %" PRIu64
            " unnamed",
            named + total->unnamed, total->all, named, total->unnamed);
    if (total->in_doubt)
        fprintf(stderr, " (%" PRIu64 " in doubt)", total->in_doubt);
    if (injection->analysis.scan.lost_count)
        fprintf(stderr, "; %" PRIu64 " lost while recording", injection->analysis.scan.lost_count);
    putc('\n', stderr);
}

/* The first rows of `jitdump report`, which will also say what is wrong if there are none. */
static void print_hottest(const struct scan *scan, const char *path, unsigned most)
{
    struct report_options options = profile_options_defaults();
    options.analysis.input = path;
    options.naming.skips_native_names = !spelling_reads_native(runtimes_present(&scan->processes));
    struct report report;
    struct error error;
    struct ranking ranking = {0};
    if (report_open(&report, &options, &error))
        ranking = rank_functions(
            &report.profile, (struct ranking_style){.grouping = BY_DEFINITION, .is_of_own = true});
    for (size_t i = 0; i < most && i < ranking.rows.count; i++) {
        const struct ranked *row = &ranking.rows.items[i];
        char *function = function_with_source(&report.profile, row->function, 0);
        if (row->self.samples)
            print_line(stderr, "%-11s%6.2f%%  %s",
                       i ? "" : "hottest:", percent_of_profile(&report.profile, row->self),
                       function);
        free(function);
    }
    free(ranking.rows.items);
    report_close(&report);
    profile_options_free(&options);
}

/* So that the command can be pasted into a shell. */
static void print_command(const char *label, const char *command, const char *path)
{
    static const char harmless[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                   "0123456789_-+=:,./@%";
    bool needs_quotes = path[strspn(path, harmless)];
    struct buffer word = {0};
    for (; *path; path++)
        buffer_bytes(&word, *path == '\'' ? "'\\''" : path, *path == '\'' ? 4 : 1);
    buffer_u8(&word, 0);
    print_line(stderr, "%-12s%s %s%s%s", label, command, needs_quotes ? "'" : "",
               (const char *)word.items, needs_quotes ? "'" : "");
    free(word.items);
}

void inject_summary_print(const struct injection *injection, const struct inject_request *request)
{
    const struct plan *plan = &injection->plan;
    struct dump_totals dumps = total_dumps(&injection->analysis.sources);
    fprintf(stderr, "dumps:      %zu of %zu found\n", dumps.used, dumps.named);
    if (dumps.maps)
        fprintf(stderr, "perf maps:  %zu\n", dumps.maps);
    if (request->outcome.verbosity == VERBOSITY_VERBOSE)
        print_dumps(&injection->analysis);
    fprintf(stderr, "functions:  %" PRIu64 " loaded, %zu written\n", dumps.loads,
            plan->functions.count);
    if (plan->images.count)
        print_line(stderr, "images:     %zu in %s", plan->images.count, injection->store.parent);
    print_samples(injection);
    if (injection->stacks.unwound)
        fprintf(stderr, "stacks:     %" PRIu64 " unwound, %" PRIu64 " of them cut\n",
                injection->stacks.unwound, injection->stacks.cut);
    if (injection->wrote_stream)
        return;
    if (request->hottest && plan->images.count)
        print_hottest(&injection->analysis.scan, request->options.output, request->hottest);
    /* Only the input still says which dumps it had. */
    const char *input = request->options.analysis.input;
    if (injection->selection.total.unnamed > injection->selection.total.named / 100)
        print_command("why:", "jitdump check",
                      path_is_dash(input) ? request->options.output : input);
    uint64_t longest = injection->selection.longest_chain;
    char *viewer = longest > LONGEST_USUAL_CHAIN && text_starts_with(request->viewer, "perf ")
                       ? string_format("perf report --max-stack %" PRIu64 " -i", longest)
                       : string_copy(request->viewer);
    print_command("next:", viewer, request->options.output);
    free(viewer);
}

static void json_tally(struct json *json, const struct tally *tally)
{
    json_begin_object(json, "samples");
    json_unsigned(json, "total", tally->all);
    json_unsigned(json, "named", tally->named + tally->named_earlier);
    json_unsigned(json, "unnamed", tally->unnamed);
    json_unsigned(json, "in_doubt", tally->in_doubt);
    json_end_object(json);
}

static void json_dumps(struct json *json, const struct analysis *analysis)
{
    json_begin_array(json, "dumps");
    ARRAY_FOR_EACH(source, &analysis->sources.list) {
        if (source->state == SOURCE_PERF_MAP)
            continue;
        json_begin_object(json, NULL);
        json_unsigned(json, "pid", process_of(analysis, source)->pid);
        json_string(json, "command", process_of(analysis, source)->command);
        json_string(json, "state", source_state_names[source->state]);
        json_string(json, "recorded_path", source->is_given ? NULL : source->path);
        json_string(json, "file", source->dump ? source->dump->path : NULL);
        json_unsigned(json, "loads", source->dump ? source->dump->loads.count : 0);
        json_unsigned(json, "moves", source->dump ? source->dump->moves.count : 0);
        json_string(json, "clock", source->dump ? clock_kind_names[source->clock.kind] : NULL);
        json_end_object(json);
    }
    json_end_array(json);
}

static void json_perf_maps(struct json *json, const struct analysis *analysis)
{
    json_begin_array(json, "perf_maps");
    ARRAY_FOR_EACH(source, &analysis->sources.list) {
        if (source->state != SOURCE_PERF_MAP)
            continue;
        json_begin_object(json, NULL);
        json_unsigned(json, "pid", process_of(analysis, source)->pid);
        json_string(json, "file", source->path);
        json_unsigned(json, "entries", source->dump->loads.count);
        json_end_object(json);
    }
    json_end_array(json);
}

static void json_hottest(struct json *json, const struct injection *injection)
{
    struct hot_function hottest[HOTTEST_IN_JSON];
    size_t count = hottest_functions(&injection->plan, &injection->analysis.timeline, hottest,
                                     HOTTEST_IN_JSON);
    json_begin_array(json, "hottest");
    for (size_t i = 0; i < count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "name", hottest[i].name);
        json_unsigned(json, "samples", hottest[i].samples);
        json_end_object(json);
    }
    json_end_array(json);
}

void inject_summary_json(const struct injection *injection, const struct inject_request *request)
{
    const struct analysis *analysis = &injection->analysis;
    struct json json = json_begin_output("jitdump-inject");
    json_string(&json, "input", analysis->scan.recording.name);
    json_string(&json, "output", request->options.output);
    json_string(&json, "image_directory", injection->store.directory.path);
    json_unsigned(&json, "images", injection->plan.images.count);
    json_dumps(&json, analysis);
    json_perf_maps(&json, analysis);
    json_begin_object(&json, "functions");
    json_unsigned(&json, "loaded", total_dumps(&analysis->sources).loads);
    json_unsigned(&json, "written", injection->plan.functions.count);
    json_end_object(&json);
    json_tally(&json, &injection->selection.total);
    json_begin_object(&json, "stacks");
    json_unsigned(&json, "unwound", injection->stacks.unwound);
    json_unsigned(&json, "cut", injection->stacks.cut);
    json_end_object(&json);
    json_unsigned(&json, "lost", analysis->scan.lost_count);
    json_hottest(&json, injection);
    json_end_output(&json, &analysis->warnings,
                    outcome_passes(&request->outcome, &analysis->warnings));
}
