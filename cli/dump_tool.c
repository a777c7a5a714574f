#include "cli/dump_tool.h"

#include "cli/json_output.h"
#include "cli/messages.h"

struct dump_tool dump_tool_defaults(void)
{
    return (struct dump_tool){
        .options = {.input_flags = NAMED_DUMP_FLAGS, .line_bias = LINE_BIAS_DETECT}};
}

int dump_tool_next_option(struct dump_tool *tool, struct arguments *arguments)
{
    for (;;) {
        int key = arguments_next(arguments);
        if (key == KEY_LINE_BIAS)
            tool->options.line_bias = arguments_line_bias(arguments);
        else if (!outcome_options_take(&tool->outcome, key))
            return key;
    }
}

struct dump *dump_tool_open(struct dump_tool *tool, const char *path)
{
    struct error error;
    struct dump *dump = dump_open(path, &tool->options, &error);
    if (dump)
        warnings_merge(&tool->warnings, &dump->warnings);
    else
        fail_with(&error);
    return dump;
}

void dump_tool_begin_output(struct dump_tool *tool, const char *format)
{
    tool->listing = (struct listing){.out = stdout};
    if (tool->outcome.wants_json) {
        tool->json = json_begin_output(format);
        tool->listing.json = &tool->json;
    }
}

int dump_tool_finish(struct dump_tool *tool, bool passed)
{
    passed = passed && outcome_passes(&tool->outcome, &tool->warnings);
    if (tool->listing.json)
        json_end_output(&tool->json, &tool->warnings, passed);
    flush_standard_output();
    outcome_print_warnings(&tool->outcome, &tool->warnings);
    warnings_free(&tool->warnings);
    return passed ? STATUS_DONE : STATUS_PROBLEM;
}
