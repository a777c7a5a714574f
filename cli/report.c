#include "report/report.h"

#include <unistd.h>

#include "base/files/file.h"
#include "base/files/output.h"
#include "cli/commands.h"
#include "cli/profile_options.h"
#include "cli/progress_line.h"
#include "cli/summary/summary.h"
#include "report/export/exports.h"
#include "report/source_files.h"

enum {
    KEY_SORT = FIRST_VIEW_KEY,
    KEY_LINES_OF,
    KEY_CALLERS_OF,
    KEY_MERGE_TIERS,
    KEY_FOLDED,
    KEY_FOLDED_COUNT,
    KEY_FOLDED_MARKS,
    KEY_FLAMEGRAPH,
    KEY_WITH_SOURCE,
    KEY_PPROF,
    KEY_FIREFOX,
};

static const struct command_option options[] = {
    RECORDING_OPTION,
    {KEY_SORT, "sort", "self|total", "rank by this time only (both)"},
    {KEY_TOP, "top", "COUNT", "rows in each ranking; 0 for all (5 to 20; in JSON, all)"},
    {KEY_LINES_OF, "lines-of", "FUNCTION", "rank its lines; part of a name will do"},
    {KEY_CALLERS_OF, "callers-of", "FUNCTION", "rank its callers; part of a name will do"},
    {KEY_MERGE_TIERS, "merge-tiers", NULL,
     "one readable name for all of a function's tiers\nin JSON, folded stacks and pprof, as in the "
     "tables"},
    {KEY_FOLDED, "folded", NULL, "print folded stacks instead"},
    {KEY_FOLDED_COUNT, "folded-count", "samples|period", "what their numbers count (samples)"},
    {KEY_FOLDED_MARKS, "folded-marks", NULL, "end their frames with _[j], _[i] or _[k], by kind"},
    {KEY_FLAMEGRAPH, "flamegraph", "FILE",
     "write a flame graph, timeline and table, as one HTML page"},
    {KEY_WITH_SOURCE, "with-source", NULL,
     "put source text in that page, or in the --firefox file"},
    {KEY_PPROF, "pprof", "FILE", "write a profile for pprof, compressed"},
    {KEY_FIREFOX, "firefox", "FILE", "write a profile for the Firefox Profiler"},
    PROFILE_OPTIONS,
    OUTCOME_OPTIONS,
    {0},
};

/* An export is a row here, and one among the options. */
static const struct export_kind {
    int key;
    void (*write)(const struct profile *profile, const struct export_style *style, FILE *out);
    struct profile_needs needs;
    bool is_binary;
} export_kinds[] = {
    {.key = KEY_FLAMEGRAPH,
     .write = export_flamegraph,
     .needs = {.needs_samples = true, .needs_compilations = true}},
    {.key = KEY_PPROF, .write = export_pprof, .is_binary = true},
    {.key = KEY_FIREFOX,
     .write = export_firefox,
     .needs = {.needs_samples = true, .needs_compilations = true}},
};

#define EXPORT_COUNT LENGTH_OF(export_kinds)

struct export_file {
    const char *path; /* NULL if it is not wanted */
    const char *option;
    struct output output;
    bool is_begun; /* `output` is to be closed */
};

struct request {
    struct report_options options;
    struct summary_options summary;
    struct export_style style;
    struct export_file exports[EXPORT_COUNT];
    bool has_export;
    bool wants_folded;
    bool wants_source, can_hold_source;
    bool shapes_ranking; /* an option was given that only the rankings use */
    struct outcome_options outcome;
};

static void take_export(struct request *request, const struct arguments *arguments, size_t kind)
{
    struct profile_needs *needs = &request->options.needs;
    needs->needs_samples |= export_kinds[kind].needs.needs_samples;
    needs->needs_compilations |= export_kinds[kind].needs.needs_compilations;
    needs->needs_columns |= export_kinds[kind].needs.needs_columns;
    request->exports[kind].path = arguments->value;
    request->exports[kind].option = arguments->option_name;
    request->has_export = true;
}

static void take_output_option(struct request *request, const struct arguments *arguments, int key)
{
    static const char *const orders[] = {[ORDER_SELF] = "self", [ORDER_TOTAL] = "total"};
    static const char *const counts[] = {"samples", "period"};
    struct summary_options *summary = &request->summary;
    if (key == KEY_SORT)
        summary->style.order =
            (enum ranking_order)arguments_choice(arguments, orders, LENGTH_OF(orders));
    if (key == KEY_TOP)
        summary->top = arguments_top(arguments);
    if (key == KEY_LINES_OF)
        summary->lines_of = arguments->value;
    if (key == KEY_CALLERS_OF)
        summary->callers_of = arguments->value;
    if (key == KEY_MERGE_TIERS)
        request->style.grouping = BY_DEFINITION;
    if (key == KEY_FOLDED_COUNT)
        request->style.counts_period = arguments_choice(arguments, counts, LENGTH_OF(counts));
    for (size_t i = 0; i < EXPORT_COUNT; i++)
        if (key == export_kinds[i].key)
            take_export(request, arguments, i);
    outcome_options_take(&request->outcome, key);
    summary->has_order |= key == KEY_SORT;
    request->style.marks_kinds |= key == KEY_FOLDED_MARKS;
    request->can_hold_source |= key == KEY_FLAMEGRAPH || key == KEY_FIREFOX;
    request->wants_source |= key == KEY_WITH_SOURCE;
    request->wants_folded |=
        key == KEY_FOLDED || key == KEY_FOLDED_COUNT || key == KEY_FOLDED_MARKS;
    request->shapes_ranking |= key == KEY_SORT || key == KEY_TOP || key == KEY_LINES_OF ||
                               key == KEY_CALLERS_OF || key == KEY_JSON;
}

static bool is_standard_output(const char *path)
{
    return path && path_is_dash(path);
}

static void check_outputs(const struct request *request, const struct arguments *arguments)
{
    const struct export_file *files = request->exports;
    if (request->wants_source && !request->can_hold_source)
        usage_error(arguments, "--with-source needs --flamegraph or --firefox");
    int printers = request->shapes_ranking + request->wants_folded;
    for (size_t i = 0; i < EXPORT_COUNT; i++)
        printers += is_standard_output(files[i].path);
    if (printers > 1)
        usage_error(arguments, "only one of the rankings, --folded and an export named - can have "
                               "standard output");
    for (size_t i = 0; i < EXPORT_COUNT; i++) {
        for (size_t other = 0; other < i; other++)
            if (files[other].path && files[i].path &&
                outputs_collide(files[other].path, files[i].path))
                usage_error(arguments, "--%s and --%s name the same file", files[other].option,
                            files[i].option);
        if ((request->shapes_ranking || request->wants_folded) && files[i].path &&
            output_shares_standard_output(files[i].path))
            usage_error(arguments, "an export and standard output go to the same file");
        if (export_kinds[i].is_binary && is_standard_output(files[i].path) && isatty(STDOUT_FILENO))
            usage_error(arguments, "--%s would write binary data to the terminal; name a file",
                        files[i].option);
    }
}

static bool begin_export(struct export_file *file, const struct report *report, struct error *error)
{
    file->is_begun = analysis_check_output(&report->analysis, file->path, error);
    return file->is_begun &&
           output_create(&file->output, file->path, analysis_output_mode(&report->analysis), error);
}

/* No export appears unless all could be created. */
static bool write_exports(struct request *request, const struct report *report, struct error *error)
{
    struct source_shelf *sources = request->wants_source ? source_shelf_create(report) : NULL;
    request->style.sources = sources;
    bool ok = true;
    for (size_t i = 0; ok && i < EXPORT_COUNT; i++)
        ok = !request->exports[i].path || begin_export(&request->exports[i], report, error);
    for (size_t i = 0; i < EXPORT_COUNT; i++) {
        struct export_file *file = &request->exports[i];
        if (!file->is_begun)
            continue;
        if (ok) {
            export_kinds[i].write(&report->profile, &request->style, output_text(&file->output));
            ok = output_commit(&file->output, error);
        }
        if (ok && !file->output.stream)
            print_note(request->outcome.verbosity, "wrote %s", file->path);
        output_close(&file->output);
    }
    if (sources)
        source_shelf_destroy(sources);
    return ok;
}

static bool answer(const struct summary_options *summary, const struct report *report,
                   struct function_answers *answers, struct error *error)
{
    const struct profile *profile = &report->profile;
    struct ranking_style style = summary->style;
    if (summary->lines_of)
        answers->lines = rank_lines(profile, summary->lines_of, style);
    if (summary->callers_of) {
        style.order = summary->has_order ? style.order : ORDER_TOTAL;
        answers->callers = rank_callers(profile, summary->callers_of, style);
        style.is_of_own = true;
        answers->own_callers = rank_callers(profile, summary->callers_of, style);
    }
    const char *missing = summary->lines_of && !answers->lines.rows.count ? summary->lines_of
                          : !answers->callers.rows.count                  ? summary->callers_of
                                                                          : NULL;
    return !missing ||
           FAIL(error, report->analysis.scan.recording.name, NO_OFFSET,
                "no sampled function has '%s' in its name; --sort total --top 0 lists them all",
                missing);
}

static bool prints_tables(const struct request *request)
{
    return !request->wants_folded && !request->outcome.wants_json &&
           (request->shapes_ranking || !request->has_export);
}

static bool write_outputs(struct request *request, const struct report *report, struct error *error)
{
    struct function_answers answers = {0};
    bool ok = answer(&request->summary, report, &answers, error);
    ok = ok && write_exports(request, report, error);
    if (ok && request->wants_folded)
        export_folded(&report->profile, &request->style, stdout);
    else if (ok && request->outcome.wants_json)
        report_summary_json(report, &request->summary, &answers, &request->outcome);
    else if (ok && prints_tables(request))
        report_summary_print(report, &request->summary, &answers);
    free(answers.lines.rows.items);
    free(answers.callers.rows.items);
    free(answers.own_callers.rows.items);
    return ok;
}

static int make_report(struct request *request)
{
    if (request->outcome.verbosity != VERBOSITY_QUIET)
        progress_line_enable();
    struct report report;
    struct error error;
    bool ok = report_open(&report, &request->options, &error);
    const struct warnings *warnings = &report.analysis.warnings;
    outcome_print_warnings(&request->outcome, warnings);
    int status = outcome_passes(&request->outcome, warnings) ? STATUS_DONE : STATUS_PROBLEM;
    if (!ok || !write_outputs(request, &report, &error))
        status = fail_with(&error);
    report_close(&report);
    return status;
}

static int run(struct arguments *arguments)
{
    struct request request = {.options = profile_options_defaults()};
    for (int key; (key = arguments_next(arguments));)
        if (!profile_options_take(&request.options, arguments, key))
            take_output_option(&request, arguments, key);
    arguments_expect_only_options(arguments);
    check_outputs(&request, arguments);
    bool is_of_one_function = request.summary.lines_of || request.summary.callers_of;
    request.summary.style.grouping =
        prints_tables(&request) ? BY_DEFINITION : request.style.grouping;
    request.options.naming.needs_lines = is_of_one_function || request.has_export;
    request.options.needs.needs_compilations |=
        request.outcome.wants_json || (prints_tables(&request) && !is_of_one_function);
    int status = make_report(&request);
    profile_options_free(&request.options);
    return status;
}

const struct command report_command = {
    .name = "report",
    .summary = "show where a recording's time went, or export it as a flame graph",
    .operands = "",
    .details =
        "Reads an injected recording, or a raw one with its dumps, and needs no perf. It prints\n"
        "your hottest functions, by their own time (self) and by that with their callees (total),\n"
        "and the shares of the runtime's work, such as garbage collection and compiling.\n"
        "Exits 1 if a dump or an image is missing or refused.",
    .example = "jitdump report --flamegraph flame.html",
    .options = options,
    .run = run,
};
