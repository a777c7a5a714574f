#include "report/report.h"

#include <unistd.h>

#include "base/files/file.h"
#include "base/files/output.h"
#include "cli/commands.h"
#include "cli/progress_line.h"
#include "cli/report_summary.h"
#include "cli/shared_options.h"
#include "report/export/exports.h"

#define DEFAULT_TOP 20u

enum {
    KEY_SORT = FIRST_OWN_KEY,
    KEY_LINES_OF,
    KEY_FOLDED,
    KEY_FOLDED_COUNT,
    KEY_FOLDED_MARKS,
    KEY_FLAMEGRAPH,
    KEY_PPROF,
    KEY_STATE,
    KEY_NO_INLINE,
    KEY_NO_DEMANGLE,
    KEY_SYMFS,
    KEY_DEBUG_DIR,
    KEY_KALLSYMS,
};

static const struct command_option options[] = {
    {'i', "input", "FILE", "the recording, or - (the newer of perf.jit.data and perf.data)"},
    {KEY_SORT, "sort", "self|total", "rank by this time only (both)"},
    {KEY_TOP, "top", "COUNT", "rows in each ranking; 0 for all (20; in JSON, all)"},
    {KEY_LINES_OF, "lines-of", "FUNCTION", "rank its lines; part of a name will do"},
    {KEY_FOLDED, "folded", NULL, "print folded stacks instead"},
    {KEY_FOLDED_COUNT, "folded-count", "samples|period", "what their numbers count (samples)"},
    {KEY_FOLDED_MARKS, "folded-marks", NULL, "end their frames with _[j], _[i] or _[k], by kind"},
    {KEY_FLAMEGRAPH, "flamegraph", "FILE", "write a flame graph, as one HTML page"},
    {KEY_PPROF, "pprof", "FILE", "write a profile for pprof, compressed"},
    {'e', "event", "EVENT", "the event to report (the first with samples)"},
    {'p', "process", "PID|NAME", "only this process; may be repeated"},
    {'t', "thread", "TID|NAME", "only this thread; may be repeated"},
    {KEY_STATE, "state", "NAME", "only this VM state; may be repeated"},
    {KEY_NO_INLINE, "no-inline", NULL, "count inlined calls as the function that holds them"},
    {KEY_NO_DEMANGLE, "no-demangle", NULL, "leave C++ and Rust names mangled"},
    {KEY_SYMFS, "symfs", "DIR", "look for recorded files under this root first"},
    {KEY_DEBUG_DIR, "debug-dir", "DIR", "look for debug files here first; may be repeated"},
    {KEY_KALLSYMS, "kallsyms", "FILE", "a copy of the recorded kernel's /proc/kallsyms"},
    INPUT_OPTIONS,
    OUTCOME_OPTIONS,
    {0},
};

struct export_file {
    const char *path; /* NULL if it is not wanted */
    void (*write)(const struct profile *profile, FILE *out);
    struct output output;
    bool is_begun; /* `output` is to be closed */
};

enum {
    EXPORT_FLAMEGRAPH,
    EXPORT_PPROF,
    EXPORT_COUNT,
};

struct request {
    struct report_options options;
    struct summary_options summary;
    struct folded_style folded_style;
    struct export_file exports[EXPORT_COUNT];
    bool wants_folded;
    bool shapes_ranking; /* an option was given that only the rankings use */
    struct outcome_options outcome;
};

/* An injected recording that is older than the raw one is of an earlier run. */
static const char *default_input(void)
{
    struct stat injected;
    struct stat raw;
    if (stat("perf.data", &raw))
        return "perf.jit.data";
    if (stat("perf.jit.data", &injected))
        return "perf.data";
    int order = COMPARE(injected.st_mtim.tv_sec, raw.st_mtim.tv_sec);
    order = order ? order : COMPARE(injected.st_mtim.tv_nsec, raw.st_mtim.tv_nsec);
    return order < 0 ? "perf.data" : "perf.jit.data";
}

static bool take_selection_option(struct report_options *chosen, const struct arguments *arguments,
                                  int key)
{
    const char *value = arguments->value;
    if (key == 'i')
        chosen->analysis.input = value;
    else if (key == 'e')
        chosen->choice.event = value;
    else if (key == 'p')
        *ARRAY_PUSH(&chosen->choice.processes.list) = value;
    else if (key == 't')
        *ARRAY_PUSH(&chosen->choice.threads.list) = value;
    else if (key == KEY_STATE)
        *ARRAY_PUSH(&chosen->choice.states.list) = value;
    else
        return input_options_take(&chosen->analysis, arguments, key);
    return true;
}

static bool take_naming_option(struct naming_options *naming, const struct arguments *arguments,
                               int key)
{
    if (key == KEY_NO_INLINE)
        naming->shows_inlined = false;
    else if (key == KEY_NO_DEMANGLE)
        naming->demangles = false;
    else if (key == KEY_SYMFS)
        naming->root = arguments_directory(arguments);
    else if (key == KEY_DEBUG_DIR)
        *ARRAY_PUSH(&naming->debug_directories.list) = arguments_directory(arguments);
    else if (key == KEY_KALLSYMS)
        naming->kallsyms = arguments->value;
    else
        return false;
    return true;
}

static void take_output_option(struct request *request, const struct arguments *arguments, int key)
{
    static const char *const orders[] = {[ORDER_SELF] = "self", [ORDER_TOTAL] = "total"};
    static const char *const counts[] = {"samples", "period"};
    struct summary_options *summary = &request->summary;
    if (key == KEY_SORT)
        summary->order = (enum ranking_order)arguments_choice(arguments, orders, LENGTH_OF(orders));
    if (key == KEY_TOP)
        summary->top = arguments_top(arguments);
    if (key == KEY_LINES_OF)
        summary->function = arguments->value;
    if (key == KEY_FOLDED_COUNT)
        request->folded_style.counts_period =
            arguments_choice(arguments, counts, LENGTH_OF(counts));
    if (key == KEY_FLAMEGRAPH || key == KEY_PPROF)
        request->exports[key == KEY_PPROF ? EXPORT_PPROF : EXPORT_FLAMEGRAPH].path =
            arguments->value;
    outcome_options_take(&request->outcome, key);
    summary->has_order |= key == KEY_SORT;
    request->folded_style.marks_kinds |= key == KEY_FOLDED_MARKS;
    request->wants_folded |=
        key == KEY_FOLDED || key == KEY_FOLDED_COUNT || key == KEY_FOLDED_MARKS;
    request->shapes_ranking |=
        key == KEY_SORT || key == KEY_TOP || key == KEY_LINES_OF || key == KEY_JSON;
}

static bool is_standard_output(const char *path)
{
    return path && path_is_dash(path);
}

/* Nothing is lost where both go to a terminal or to /dev/null. */
static bool shares_standard_output(const char *path)
{
    struct stat status;
    return path && fstat(STDOUT_FILENO, &status) == 0 && !S_ISCHR(status.st_mode) &&
           output_would_replace(path, &status);
}

static void check_outputs(const struct request *request, const struct arguments *arguments)
{
    const char *page = request->exports[EXPORT_FLAMEGRAPH].path;
    const char *pprof = request->exports[EXPORT_PPROF].path;
    if (request->shapes_ranking + request->wants_folded + is_standard_output(page) +
            is_standard_output(pprof) >
        1)
        usage_error(arguments, "only one of the rankings, --folded and an export named - can have "
                               "standard output");
    if (page && pprof && outputs_collide(page, pprof))
        usage_error(arguments, "--flamegraph and --pprof name the same file");
    if ((request->shapes_ranking || request->wants_folded) &&
        (shares_standard_output(page) || shares_standard_output(pprof)))
        usage_error(arguments, "an export and standard output go to the same file");
    if (is_standard_output(pprof) && isatty(STDOUT_FILENO))
        usage_error(arguments, "--pprof would write binary data to the terminal; name a file");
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
    bool ok = true;
    for (size_t i = 0; ok && i < EXPORT_COUNT; i++)
        ok = !request->exports[i].path || begin_export(&request->exports[i], report, error);
    for (size_t i = 0; i < EXPORT_COUNT; i++) {
        struct export_file *file = &request->exports[i];
        if (!file->is_begun)
            continue;
        if (ok) {
            file->write(&report->profile, output_text(&file->output));
            ok = output_commit(&file->output, error);
        }
        if (ok && !file->output.stream)
            print_note(request->outcome.verbosity, "wrote %s", file->path);
        output_close(&file->output);
    }
    return ok;
}

static bool has_export(const struct request *request)
{
    return request->exports[EXPORT_FLAMEGRAPH].path || request->exports[EXPORT_PPROF].path;
}

static bool write_outputs(struct request *request, const struct report *report, struct error *error)
{
    const char *function = request->summary.function;
    struct ranking lines = {0};
    if (function)
        lines = rank_lines(&report->profile, function, request->summary.order);
    bool ok = !function || lines.rows.count ||
              FAIL(error, report->analysis.scan.recording.name, NO_OFFSET,
                   "no sampled function has '%s' in its name; --top 0 lists them all", function);
    ok = ok && write_exports(request, report, error);
    if (ok && request->wants_folded)
        export_folded(&report->profile, request->folded_style, stdout);
    else if (ok && request->outcome.wants_json)
        report_summary_json(report, &request->summary, &lines, &request->outcome);
    else if (ok && (request->shapes_ranking || !has_export(request)))
        report_summary_print(report, &request->summary, &lines);
    free(lines.rows.items);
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
    struct request request = {
        .options = {.analysis = input_options_defaults(default_input()),
                    .naming = {.demangles = true, .shows_inlined = true}},
        .exports =
            {[EXPORT_FLAMEGRAPH].write = export_flamegraph, [EXPORT_PPROF].write = export_pprof},
    };
    struct report_options *chosen = &request.options;
    for (int key; (key = arguments_next(arguments));)
        if (!take_selection_option(chosen, arguments, key) &&
            !take_naming_option(&chosen->naming, arguments, key))
            take_output_option(&request, arguments, key);
    arguments_expect_only_options(arguments);
    check_outputs(&request, arguments);
    if (!request.summary.top)
        request.summary.top = request.outcome.wants_json ? SIZE_MAX : DEFAULT_TOP;
    chosen->naming.needs_lines = request.summary.function || has_export(&request);
    int status = make_report(&request);
    input_options_free(&chosen->analysis);
    free(chosen->choice.processes.list.items);
    free(chosen->choice.threads.list.items);
    free(chosen->choice.states.list.items);
    free(chosen->naming.debug_directories.list.items);
    return status;
}

const struct command report_command = {
    .name = "report",
    .summary = "show where a recording's time went, or export it as a flame graph",
    .operands = "",
    .details =
        "Reads an injected recording, or a raw one with its dumps, and needs no perf. It prints\n"
        "the hottest functions by their own time (self) and by that with their callees (total).\n"
        "Exits 1 if a dump or an image is missing or refused.",
    .example = "jitdump report --flamegraph flame.html",
    .options = options,
    .run = run,
};
