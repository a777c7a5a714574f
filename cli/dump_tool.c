#include "cli/dump_tool.h"

#include "cli/input_options.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "cli/input_options.h"

#define JSON_VERSION 1u

struct dump_tool dump_tool_defaults(void)
{
    /* The user names each file, and nothing in a dump leads to another, so any owner will do. */
    return (struct dump_tool){.options = {INPUT_ANY_OWNER | INPUT_STREAM, LINE_BIAS_DETECT}};
}

void arguments_pattern(const struct arguments *arguments, struct patterns *patterns)
{
    struct error error;
    if (!patterns_add(patterns, arguments->value, &error))
        usage_error(arguments, "--%s: %s", arguments->option_name, error.message);
}

unsigned arguments_choice_bits(const struct arguments *arguments, const char *const *choices,
                               size_t count)
{
    unsigned bits = 0;
    struct arguments one = *arguments;
    for (const char *rest = arguments->value; *rest; rest += *rest == ',') {
        char word[64];
        size_t length = strcspn(rest, ",");
        snprintf(word, sizeof word, "%.*s", (int)length, rest);
        one.value = word;
        bits |= 1u << arguments_choice(&one, choices, count);
        rest += length;
    }
    return bits;
}

double arguments_percent(const struct arguments *arguments)
{
    const char *text = arguments->value;
    char *end;
    double percent = strtod(text, &end);
    if (strspn(text, "0123456789.") != (size_t)(end - text) || end == text || !isfinite(percent) ||
        (*end && strcmp(end, "%") != 0))
        usage_error(arguments, "--%s takes a percentage such as 5 or 0.5, not '%s'",
                    arguments->option_name, text);
    return percent;
}

/* perf prints addresses without the 0x. */
static uint64_t parse_address(const struct arguments *arguments)
{
    char *end;
    errno = 0;
    uint64_t address = strtoull(arguments->value, &end, 16);
    if (!isxdigit((unsigned char)*arguments->value) || *end || errno)
        usage_error(arguments, "--%s takes a hexadecimal address, not '%s'", arguments->option_name,
                    arguments->value);
    return address;
}

static bool take_filter(struct function_filter *filter, const struct arguments *arguments, int key)
{
    switch (key) {
    case KEY_NAME:
        filter->name_part = arguments->value;
        return true;
    case KEY_MATCH:
        arguments_pattern(arguments, &filter->patterns);
        return true;
    case KEY_ADDRESS:
        filter->by_address = true;
        filter->address = parse_address(arguments);
        return true;
    case KEY_PID:
        filter->by_pid = true;
        filter->pid = (uint32_t)arguments_unsigned(arguments, 0, UINT32_MAX);
        return true;
    default:
        return false;
    }
}

int dump_tool_next_option(struct dump_tool *tool, struct arguments *arguments,
                          struct function_filter *filter)
{
    for (;;) {
        int key = arguments_next(arguments);
        if (key == KEY_JSON)
            tool->wants_json = true;
        else if (key == KEY_STRICT)
            tool->strict = true;
        else if (key == 'q' || key == 'v')
            tool->verbosity = key == 'q' ? VERBOSITY_QUIET : VERBOSITY_VERBOSE;
        else if (key == KEY_LINE_BIAS)
            tool->options.line_bias = parse_line_bias(arguments);
        else if (!filter || !take_filter(filter, arguments, key))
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
    if (tool->wants_json) {
        tool->json = json_begin_document(stdout, format, JSON_VERSION);
        tool->listing.json = &tool->json;
    }
}

int dump_tool_finish(struct dump_tool *tool, bool passed)
{
    passed = passed && !(tool->strict && tool->warnings.by_kind.count);
    if (tool->listing.json) {
        json_warnings(&tool->json, "warnings", &tool->warnings);
        json_bool(&tool->json, "passed", passed);
        json_end_document(&tool->json);
    }
    fflush(stdout);
    print_warnings(&tool->warnings, tool->verbosity);
    warnings_free(&tool->warnings);
    return passed ? STATUS_DONE : STATUS_PROBLEM;
}
