#include "base/files/file.h"
#include "base/files/output.h"
#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/profile_options.h"
#include "cli/progress_line.h"
#include "report/compare/output.h"
#include "report/own_code.h"
#include "report/page/page.h"

#define DEFAULT_TOP 20u

enum {
    KEY_MAX_SLOWDOWN = FIRST_VIEW_KEY,
    KEY_MARKDOWN,
    KEY_FLAMEGRAPH,
};

static const struct command_option options[] = {
    {KEY_MAX_SLOWDOWN, "max-slowdown", "PERCENT",
     "exit 1 if the whole got slower by more, beyond noise"},
    {KEY_TOP, "top", "COUNT", "functions to list; 0 for all (20; in JSON, all)"},
    {KEY_MARKDOWN, "markdown", NULL, "print Markdown, for a pull request"},
    {KEY_FLAMEGRAPH, "flamegraph", "FILE",
     "also write a flame graph of the changes, as one HTML page"},
    PROFILE_OPTIONS,
    OUTCOME_OPTIONS,
    {0},
};

struct request {
    struct report_options options;
    struct outcome_options outcome;
    struct compare_view view;
    size_t top;
    bool wants_markdown;
    bool keeps_only_own;
    const char *page; /* or NULL */
};

static void take_option(struct request *request, const struct arguments *arguments, int key)
{
    if (key == KEY_MAX_SLOWDOWN)
        request->view.limit = arguments_percent(arguments);
    if (key == KEY_TOP)
        request->top = arguments_top(arguments);
    if (key == KEY_FLAMEGRAPH)
        request->page = arguments->value;
    outcome_options_take(&request->outcome, key);
    request->view.has_limit |= key == KEY_MAX_SLOWDOWN;
    request->wants_markdown |= key == KEY_MARKDOWN;
}

static bool prints_page(const struct request *request)
{
    return request->page && path_is_dash(request->page);
}

static void settle(struct request *request, const struct arguments *arguments)
{
    arguments_expect(arguments, SIDE_COUNT);
    if (path_is_dash(arguments->words[BEFORE]) && path_is_dash(arguments->words[AFTER]))
        usage_error(arguments, "only one side can be standard input");
    if (request->wants_markdown && request->outcome.wants_json)
        usage_error(arguments, "--markdown does not go with --json");
    if (prints_page(request) && (request->wants_markdown || request->outcome.wants_json))
        usage_error(arguments,
                    "only one of the table and the flame graph can have standard output");
    if (request->page && !prints_page(request) && output_shares_standard_output(request->page))
        usage_error(arguments, "the flame graph and standard output go to the same file");
    if (!request->top)
        request->top = request->outcome.wants_json ? SIZE_MAX : DEFAULT_TOP;
    /* Levelling needs the whole stacks, so this waits until it is done. */
    request->keeps_only_own = request->options.keeps_only_own;
    request->options.keeps_only_own = false;
    request->options.needs.needs_samples = true;
    request->options.needs.needs_compilations = true;
    request->options.naming.needs_lines = request->page;
}

static bool write_page(const struct request *request, struct report *reports,
                       const struct comparison *comparison, struct error *error)
{
    mode_t mode = ACCESSPERMS;
    struct page_run runs[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (!analysis_check_output(&reports[side].analysis, request->page, error))
            return false;
        mode &= analysis_output_mode(&reports[side].analysis);
        reports[side].profile.samples.count = 0; /* two runs have no common timeline */
        runs[side] = (struct page_run){comparison->profiles[side], comparison->matches[side]};
    }
    struct output output;
    bool ok = output_create(&output, request->page, mode, error);
    if (ok)
        page_write_comparison(runs[BEFORE], runs[AFTER], output_text(&output));
    ok = ok && output_commit(&output, error);
    if (ok && !output.stream)
        print_note(request->outcome.verbosity, "wrote %s", request->page);
    output_close(&output);
    return ok;
}

static int show(const struct request *request, const struct comparison *comparison,
                const struct levelling *levelling, const struct warnings *warnings)
{
    struct compare_view view = request->view;
    view.comparison = comparison;
    view.levelling = levelling;
    view.rows = (size_t)min_u64(comparison->functions.count, request->top);
    view.is_over_limit = view.has_limit && whole_exceeds(&comparison->whole, view.limit);
    bool passed = !view.is_over_limit && outcome_passes(&request->outcome, warnings);
    if (request->outcome.wants_json) {
        struct json json = json_begin_output("jitdump-compare");
        compare_json(&view, &json);
        json_end_output(&json, warnings, passed);
    } else if (request->wants_markdown) {
        compare_print_markdown(stdout, &view);
    } else if (!prints_page(request)) {
        compare_print(stdout, &view);
    }
    return passed ? STATUS_DONE : STATUS_PROBLEM;
}

static int compare(const struct request *request, struct report *reports,
                   const struct levelling *levelling, const struct warnings *warnings)
{
    for (int side = 0; request->keeps_only_own && side < SIDE_COUNT; side++)
        keep_own_functions(&reports[side].profile);
    struct comparison comparison =
        compare_profiles(&reports[BEFORE].profile, &reports[AFTER].profile);
    struct error error;
    bool ok = !request->page || write_page(request, reports, &comparison, &error);
    int status = ok ? show(request, &comparison, levelling, warnings) : fail_with(&error);
    comparison_free(&comparison);
    return status;
}

/* Close them also after a failure. */
static bool open_reports(struct request *request, char *const *paths, struct report *reports,
                         size_t *opened, struct error *error)
{
    bool ok = true;
    for (*opened = 0; ok && *opened < SIDE_COUNT; ++*opened) {
        request->options.analysis.input = paths[*opened];
        ok = report_open(&reports[*opened], &request->options, error);
    }
    return ok;
}

static void close_reports(struct report *reports, size_t opened)
{
    while (opened)
        report_close(&reports[--opened]);
}

/* As a pipe is not. */
static bool is_stored(const char *path)
{
    struct stat status;
    return !path_is_dash(path) && stat(path, &status) == 0 &&
           (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

static int read_and_compare(struct request *request, char *const *paths)
{
    if (request->outcome.verbosity != VERBOSITY_QUIET)
        progress_line_enable();
    struct report reports[SIDE_COUNT];
    struct levelling levelling = {0};
    struct error error;
    size_t opened;
    bool ok = open_reports(request, paths, reports, &opened, &error);
    if (ok && !level_source_maps(&levelling, reports,
                                 is_stored(paths[BEFORE]) && is_stored(paths[AFTER]))) {
        close_reports(reports, opened);
        request->options.analysis.sources.source_maps = SOURCE_MAPS_IGNORE;
        ok = open_reports(request, paths, reports, &opened, &error);
    }
    struct warnings warnings = {0};
    for (size_t side = 0; side < opened; side++)
        warnings_merge(&warnings, &reports[side].analysis.warnings);
    outcome_print_warnings(&request->outcome, &warnings);
    ok = ok && level_reports(&levelling, reports, &request->options.choice, &error);
    int status = ok ? compare(request, reports, &levelling, &warnings) : fail_with(&error);
    close_reports(reports, opened);
    levelling_free(&levelling);
    warnings_free(&warnings);
    return status;
}

static int run(struct arguments *arguments)
{
    struct request request = {.options = profile_options_defaults()};
    for (int key; (key = arguments_next(arguments));)
        if (!profile_options_take(&request.options, arguments, key))
            take_option(&request, arguments, key);
    settle(&request, arguments);
    int status = read_and_compare(&request, arguments->words);
    profile_options_free(&request.options);
    return status;
}

const struct command compare_command = {
    .name = "compare",
    .summary = "rank functions by how their time changed between two recordings",
    .operands = "BEFORE AFTER",
    .details =
        "Each recording is injected, or raw with its dumps, and both should be of the same work.\n"
        "Functions are matched across tiers, rebuilds, folders and moved lines. Changes that\n"
        "sampling noise explains are marked. Options that choose samples apply to both.\n"
        "Exits 1 past the limit, or if a dump or an image is missing or refused.",
    .example = "jitdump compare --max-slowdown 10 before.data after.data",
    .options = options,
    .run = run,
};
