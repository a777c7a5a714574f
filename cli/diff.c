#include "inspect/diff.h"
#include "base/files/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/dump_tool.h"
#include "inspect/diff_side.h"

#define DEFAULT_TOP 50u

enum {
    KEY_MAX_GROWTH = FIRST_OWN_KEY,
    KEY_MAX_TOTAL_GROWTH,
    KEY_MAX_FUNCTION_GROWTH,
    KEY_SLACK,
    KEY_FAIL_ON,
    KEY_IGNORE,
    KEY_MARKDOWN,
    KEY_SAVE_BASELINE,
};

static const struct command_option options[] = {
    {KEY_MAX_GROWTH, "max-growth", "PERCENT", "exit 1 if the total or any function grew by more"},
    {KEY_MAX_TOTAL_GROWTH, "max-total-growth", "PERCENT", "the limit for the total alone"},
    {KEY_MAX_FUNCTION_GROWTH, "max-function-growth", "PERCENT", "the limit for one function"},
    {KEY_SLACK, "slack", "BYTES", "let any function grow by this much (0)"},
    {KEY_FAIL_ON, "fail-on", "CHANGE,...",
     "exit 1 on any of these: added, removed, grown, shrunk,\n"
     "recompiled, lines-lost, unwinding-lost, inlining-lost"},
    STRIP_OPTION,
    {KEY_IGNORE, "ignore", "REGEX", "leave out functions whose name matches; may be repeated"},
    {KEY_TOP, "top", "COUNT", "changes to list; 0 for all (50; in JSON, all)"},
    {KEY_MARKDOWN, "markdown", NULL, "print Markdown, for a pull request"},
    {KEY_SAVE_BASELINE, "save-baseline", "FILE",
     "compare nothing, but store one dump or folder as a baseline"},
    DUMP_TOOL_OPTIONS,
    {0},
};

enum {
    OLD,
    NEW,
    SIDE_COUNT,
};

struct request {
    struct name_rules rules;
    struct diff_limits limits;
    double either_growth;
    size_t top;
    bool markdown;
    const char *baseline;
};

static void take_option(struct request *request, const struct arguments *arguments, int key)
{
    if (key == KEY_MAX_GROWTH)
        request->either_growth = arguments_percent(arguments);
    else if (key == KEY_MAX_TOTAL_GROWTH)
        request->limits.total_growth = arguments_percent(arguments);
    else if (key == KEY_MAX_FUNCTION_GROWTH)
        request->limits.function_growth = arguments_percent(arguments);
    else if (key == KEY_SLACK)
        request->limits.slack = arguments_unsigned(arguments, 0, UINT32_MAX);
    else if (key == KEY_FAIL_ON)
        request->limits.forbidden |= arguments_choice_bits(arguments, change_names, CHANGE_COUNT);
    else if (key == KEY_STRIP)
        arguments_pattern(arguments, &request->rules.strip);
    else if (key == KEY_IGNORE)
        arguments_pattern(arguments, &request->rules.ignore);
    else if (key == KEY_TOP)
        request->top = arguments_top(arguments);
    else if (key == KEY_MARKDOWN)
        request->markdown = true;
    else
        request->baseline = arguments->value;
}

static void settle(struct request *request, const struct dump_tool *tool,
                   const struct arguments *arguments)
{
    struct diff_limits *limits = &request->limits;
    if (limits->total_growth < 0)
        limits->total_growth = request->either_growth;
    if (limits->function_growth < 0)
        limits->function_growth = request->either_growth;
    if (!request->top)
        request->top = tool->outcome.wants_json ? SIZE_MAX : DEFAULT_TOP;
    if (request->markdown && tool->outcome.wants_json)
        usage_error(arguments, "--markdown does not go with --json");
    if (request->baseline && (arguments->count != 1 || diff_has_limits(limits) ||
                              request->markdown || tool->outcome.wants_json))
        usage_error(arguments,
                    "--save-baseline takes one dump or folder, and no limit or output format");
    if (request->baseline)
        return;
    arguments_expect(arguments, 2);
    if (path_is_dash(arguments->words[0]) && path_is_dash(arguments->words[1]))
        usage_error(arguments, "only one side can be standard input");
}

static int save_baseline(struct dump_tool *tool, const char *path, struct diff_side *side)
{
    struct error error;
    if (!diff_sides_read(side, 1, &error) || !diff_side_save_baseline(side, path, &error))
        return fail_with(&error);
    warnings_merge(&tool->warnings, &side->warnings);
    int status = dump_tool_finish(tool, true);
    size_t count = side->summary.functions.count;
    if (!path_is_dash(path))
        print_note(tool->outcome.verbosity, "wrote %zu function%s to %s", count, plural(count),
                   path);
    return status;
}

static int compare(struct dump_tool *tool, const struct request *request, struct diff_side *sides)
{
    struct error error;
    if (!diff_sides_read(sides, SIDE_COUNT, &error))
        return fail_with(&error);
    warnings_merge(&tool->warnings, &sides[OLD].warnings);
    warnings_merge(&tool->warnings, &sides[NEW].warnings);
    struct diff diff;
    diff_compute(&diff, &sides[OLD].summary, &sides[NEW].summary, &request->limits, request->top);
    dump_tool_begin_output(tool, "jitdump-diff");
    if (tool->outcome.wants_json)
        diff_json(&diff, &tool->json);
    else if (request->markdown)
        diff_print_markdown(&diff, stdout);
    else
        diff_print(&diff, stdout);
    free(diff.functions.items);
    return dump_tool_finish(tool, diff_passed(&diff));
}

static int run(struct arguments *arguments)
{
    struct dump_tool tool = dump_tool_defaults();
    struct request request = {
        .limits = {.total_growth = NO_LIMIT, .function_growth = NO_LIMIT},
        .either_growth = NO_LIMIT,
    };
    for (int key; (key = dump_tool_next_option(&tool, arguments));)
        take_option(&request, arguments, key);
    settle(&request, &tool, arguments);
    struct diff_side sides[SIDE_COUNT] = {0};
    for (int i = 0; i < arguments->count; i++)
        sides[i] = (struct diff_side){
            .path = arguments->words[i], .rules = &request.rules, .options = &tool.options};
    int status = request.baseline ? save_baseline(&tool, request.baseline, sides)
                                  : compare(&tool, &request, sides);
    diff_side_free(&sides[OLD]);
    diff_side_free(&sides[NEW]);
    patterns_free(&request.rules.strip);
    patterns_free(&request.rules.ignore);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "compare the code of two runs, function by function",
    .operands = "OLD NEW",
    .details =
        "Each side is a dump, a folder of dumps or a stored baseline. Functions are matched\n"
        "by name; pids, addresses, times and order do not matter. Without a limit, it\n"
        "exits 0. With one, it also exits 1 if NEW has no function at all.",
    .example = "jitdump diff --save-baseline code.baseline jit-1234.dump\n"
               "  jitdump diff --max-growth 5 code.baseline jit-5678.dump",
    .options = options,
    .run = run,
};
