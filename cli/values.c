#include "cli/values.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "jitdump/dump.h"

uint64_t arguments_unsigned(const struct arguments *arguments, uint64_t lowest, uint64_t highest)
{
    const char *text = arguments->value;
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*text) || *end || errno || value < lowest || value > highest)
        usage_error(arguments,
                    "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                    arguments->option_name, lowest, highest, text);
    return value;
}

size_t arguments_top(const struct arguments *arguments)
{
    size_t top = (size_t)arguments_unsigned(arguments, 0, UINT32_MAX);
    return top ? top : SIZE_MAX;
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

uint64_t arguments_milliseconds(const struct arguments *arguments)
{
    const double most = 1e9;
    const char *text = arguments->value;
    char *end;
    double seconds = strtod(text, &end);
    if (text[strspn(text, "0123456789.")] || end == text || *end || seconds > most)
        usage_error(arguments, "--%s takes seconds, such as 10 or 0.5, not '%s'",
                    arguments->option_name, text);
    return (uint64_t)(seconds * 1e3 + 0.5);
}

uint64_t arguments_address(const struct arguments *arguments)
{
    char *end;
    errno = 0;
    uint64_t address = strtoull(arguments->value, &end, 16);
    if (!isxdigit((unsigned char)*arguments->value) || *end || errno)
        usage_error(arguments, "--%s takes a hexadecimal address, not '%s'", arguments->option_name,
                    arguments->value);
    return address;
}

uint64_t arguments_time(const struct arguments *arguments)
{
    if (strcmp(arguments->value, "end") == 0)
        return UINT64_MAX;
    const char *point = strchr(arguments->value, '.');
    if (!point)
        return arguments_unsigned(arguments, 0, UINT64_MAX);
    size_t decimals = strlen(point + 1);
    bool valid = decimals >= 1 && decimals <= 9;
    uint64_t time = 0;
    for (const char *digit = arguments->value; valid && *digit; digit++)
        valid = digit == point ||
                (isdigit((unsigned char)*digit) && !__builtin_mul_overflow(time, 10, &time) &&
                 !__builtin_add_overflow(time, *digit - '0', &time));
    for (; valid && decimals < 9; decimals++)
        valid = !__builtin_mul_overflow(time, 10, &time);
    if (!valid)
        usage_error(arguments, "--%s takes nanoseconds, or seconds such as 12.5, not '%s'",
                    arguments->option_name, arguments->value);
    return time;
}

int64_t arguments_line_bias(const struct arguments *arguments)
{
    return strcmp(arguments->value, "auto") == 0
               ? LINE_BIAS_DETECT
               : (int64_t)arguments_unsigned(arguments, 0, UINT16_MAX);
}

size_t arguments_choice(const struct arguments *arguments, const char *const *choices, size_t count)
{
    char list[256] = "";
    for (size_t i = 0; i < count; i++) {
        if (strcmp(arguments->value, choices[i]) == 0)
            return i;
        size_t used = strlen(list);
        const char *separator = i + 1 < count ? ", " : " or ";
        snprintf(list + used, sizeof list - used, "%s%s", i ? separator : "", choices[i]);
    }
    usage_error(arguments, "--%s takes %s, not '%s'", arguments->option_name, list,
                arguments->value);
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

unsigned arguments_class_bits(const struct arguments *arguments)
{
    static const char *const classes[] = {"32", "64"};
    return 32u << arguments_choice(arguments, classes, LENGTH_OF(classes));
}

const char *arguments_directory(const struct arguments *arguments)
{
    struct stat status;
    if (stat(arguments->value, &status) || !S_ISDIR(status.st_mode))
        usage_error(arguments, "--%s: '%s' is not a directory", arguments->option_name,
                    arguments->value);
    return arguments->value;
}

void arguments_pattern(const struct arguments *arguments, struct patterns *patterns)
{
    struct error error;
    if (!patterns_add(patterns, arguments->value, &error))
        usage_error(arguments, "--%s: %s", arguments->option_name, error.message);
}
