#include "cli/input_options.h"

#include <ctype.h>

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

const char *parse_directory(const struct arguments *arguments)
{
    struct stat status;
    if (stat(arguments->value, &status) || !S_ISDIR(status.st_mode))
        usage_error(arguments, "--%s: '%s' is not a directory", arguments->option_name,
                    arguments->value);
    return arguments->value;
}

bool input_options_take(struct analysis_options *options, const struct arguments *arguments,
                        int key)
{
    struct source_options *sources = &options->sources;
    switch (key) {
    case KEY_DUMP_DIR:
        *ARRAY_PUSH(&sources->directories) = parse_directory(arguments);
        return true;
    case KEY_DUMP:
        *ARRAY_PUSH(&sources->given) = parse_given_dump(arguments);
        return true;
    case KEY_INPUT_LINE_BIAS:
        sources->dump.line_bias = parse_line_bias(arguments);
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

int64_t parse_line_bias(const struct arguments *arguments)
{
    return strcmp(arguments->value, "auto") == 0
               ? LINE_BIAS_DETECT
               : (int64_t)arguments_unsigned(arguments, 0, UINT16_MAX);
}
