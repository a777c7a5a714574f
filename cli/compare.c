#include "base/files/file.h"
#include "base/files/output.h"
#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/profile_options.h"
#include "cli/progress_line.h"
#include "report/compare/output.h"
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
    request->options.needs.needs_compilations = true;
    request->options.naming.needs_lines = request->page;
}

static bool write_page(const struct request *request, const struct report *reports,
                       const struct comparison *comparison, struct error *error)
{
    mode_t mode = ACCESSPERMS;
    struct page_run runs[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (!analysis_check_output(&reports[side].analysis, request->page, error))
            return false;
        mode &= analysis_output_mode(&reports[side].analysis);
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

static int compare(struct request *request, struct report *reports, const struct warnings *warnings)
{
    struct levelling levelling = {0};
    struct error error;
    int status;
    if (level_reports(&levelling, reports, &request->options.choice, &error)) {
        struct comparison comparison =
            compare_profiles(&reports[BEFORE].profile, &reports[AFTER].profile);
        status = !request->page || write_page(request, reports, &comparison, &error)
                     ? show(request, &comparison, &levelling, warnings)
                     : fail_with(&error);
        comparison_free(&comparison);
    } else {
        status = fail_with(&error);
    }
    levelling_free(&levelling);
    return status;
}

static int read_and_compare(struct request *request, char *const *paths)
{
    if (request->outcome.verbosity != VERBOSITY_QUIET)
        progress_line_enable();
    struct report reports[SIDE_COUNT];
    struct warnings warnings = {0};
    struct error error;
    bool ok = true;
    size_t opened = 0;
    for (; ok && opened < SIDE_COUNT; opened++) {
        request->options.analysis.input = paths[opened];
        ok = report_open(&reports[opened], &request->options, &error);
        warnings_merge(&warnings, &reports[opened].analysis.warnings);
    }
    outcome_print_warnings(&request->outcome, &warnings);
    int status = ok ? compare(request, reports, &warnings) : fail_with(&error);
    while (opened)
        report_close(&reports[--opened]);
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
