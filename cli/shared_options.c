#include "cli/shared_options.h"

#include <ctype.h>

bool outcome_options_take(struct outcome_options *options, int key)
{
    if (key == KEY_STRICT)
        options->strict = true;
    else if (key == KEY_JSON)
        options->wants_json = true;
    else if (key == 'q' || key == 'v')
        options->verbosity = key == 'q' ? VERBOSITY_QUIET : VERBOSITY_VERBOSE;
    else
        return false;
    return true;
}

struct analysis_options input_options_defaults(const char *input)
{
    return (struct analysis_options){.input = input, .sources.dump.line_bias = LINE_BIAS_DETECT};
}

static struct given_dump parse_given_dump(const struct arguments *arguments)
{
    char *end;
    unsigned long long pid = strtoull(arguments->value, &end, 10);
    if (!isdigit((unsigned char)*arguments->value) || pid > INT32_MAX || *end != '=' || !end[1])
        usage_error(arguments, "--dump takes PID=FILE, such as 1234=jit.dump, not '%s'",
                    arguments->value);
    return (struct given_dump){(uint32_t)pid, end + 1};
}

bool input_options_take(struct analysis_options *options, const struct arguments *arguments,
                        int key)
{
    struct source_options *sources = &options->sources;
    switch (key) {
    case KEY_DUMP_DIR:
        *ARRAY_PUSH(&sources->directories) = arguments_directory(arguments);
        return true;
    case KEY_DUMP:
        *ARRAY_PUSH(&sources->given) = parse_given_dump(arguments);
        return true;
    case KEY_LINE_BIAS:
        sources->dump.line_bias = arguments_line_bias(arguments);
        return true;
    case KEY_NO_SOURCE_MAPS:
        sources->source_maps = SOURCE_MAPS_IGNORE;
        return true;
    case 'f':
        sources->dump.input_flags |= INPUT_ANY_OWNER;
        return true;
    default:
        return false;
    }
}

void input_options_free(struct analysis_options *options)
{
    free(options->sources.directories.items);
    free(options->sources.given.items);
}

bool filter_options_take(struct function_filter *filter, const struct arguments *arguments, int key)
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
        filter->address = arguments_address(arguments);
        return true;
    case 'p':
        *ARRAY_PUSH(&filter->pids) = (uint32_t)arguments_unsigned(arguments, 0, UINT32_MAX);
        return true;
    default:
        return false;
    }
}
