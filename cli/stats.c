#include "inspect/stats.h"
#include "cli/commands.h"
#include "cli/dump_tool.h"

#define DEFAULT_TOP 10u

static const struct command_option options[] = {
    {KEY_TOP, "top", "COUNT", "rows in each ranking; 0 for all (10)"},
    STRIP_OPTION,
    DUMP_TOOL_OPTIONS,
    {0},
};

static int run(struct arguments *arguments)
{
    struct dump_tool tool = dump_tool_defaults();
    struct patterns strip = {0};
    size_t top = DEFAULT_TOP;
    for (int key; (key = dump_tool_next_option(&tool, arguments));)
        if (key == KEY_TOP)
            top = arguments_top(arguments);
        else
            arguments_pattern(arguments, &strip);
    arguments_expect(arguments, 1);
    int status;
    struct error error;
    struct run_dumps dumps = {0};
    if (run_dumps_open(&dumps, arguments->words[0], &tool.options, &tool.warnings, &error)) {
        struct stats stats;
        stats_compute(&stats, &dumps, &strip, top, &tool.warnings);
        dump_tool_begin_output(&tool, "jitdump-stats");
        if (tool.outcome.wants_json)
            stats_json(&stats, &tool.json);
        else
            stats_print(&stats, stdout);
        status = dump_tool_finish(&tool, true);
        stats_free(&stats);
    } else {
        status = fail_with(&error);
        warnings_free(&tool.warnings);
    }
    run_dumps_close(&dumps);
    patterns_free(&strip);
    return status;
}

const struct command stats_command = {
    .name = "stats",
    .summary = "give a dump's totals and its largest and most recompiled functions",
    .operands = "DUMP | FOLDER",
    .details = "Loads with the same name count as one function. Where a runtime puts the tier in\n"
               "the name, --strip it to see how often the function was compiled.\n"
               "A folder stands for all the dumps below it.",
    .example = "jitdump stats --strip '^JS:[~^+*]?' jit-1234.dump",
    .options = options,
    .run = run,
};
