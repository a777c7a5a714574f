#include "cli/messages.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"

#define JSON_VERSION 1u
#define RED "1;31"
#define YELLOW "1;33"

bool use_colour(FILE *out)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(fileno(out)) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

static void print_label(const char *label, const char *colour)
{
    if (use_colour(stderr))
        fprintf(stderr, "jitdump: \033[%sm%s:\033[0m ", colour, label);
    else
        fprintf(stderr, "jitdump: %s: ", label);
}

PRINTF_LIKE(2, 0) static void print_line_from(FILE *out, const char *format, va_list values)
{
    char *line = string_vformat(format, values);
    text_print_plain(out, line);
    putc('\n', out);
    free(line);
}

void print_line(FILE *out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_line_from(out, format, values);
    va_end(values);
}

void print_error(const char *format, ...)
{
    print_label("error", RED);
    va_list values;
    va_start(values, format);
    print_line_from(stderr, format, values);
    va_end(values);
}

void print_note(enum verbosity verbosity, const char *format, ...)
{
    if (verbosity == VERBOSITY_QUIET)
        return;
    fputs("jitdump: ", stderr);
    va_list values;
    va_start(values, format);
    print_line_from(stderr, format, values);
    va_end(values);
}

int fail_with(const struct error *error)
{
    print_error("%s", error->message);
    return STATUS_FAILED;
}

static void print_case(const struct warning_kind *kind, const struct warning_case *one)
{
    struct error located;
    error_describe(&located, one->file, one->offset, "%s", one->detail);
    bool failure = kind->severity == SEVERITY_FAILURE;
    print_label(failure ? "error" : "warning", failure ? RED : YELLOW);
    print_line(stderr, "%s [%s]", located.message, kind->name);
}

/* A quirk costs nothing, so one example of it is enough. */
static size_t cases_to_show(const struct warning *warning, enum verbosity verbosity)
{
    size_t most = warning->kind->severity == SEVERITY_QUIRK ? 1 : WARNING_CASES_SHOWN;
    return verbosity == VERBOSITY_VERBOSE || warning->cases.count < most ? warning->cases.count
                                                                         : most;
}

void print_warnings(const struct warnings *warnings, enum verbosity verbosity)
{
    ARRAY_FOR_EACH(warning, &warnings->by_kind) {
        if (verbosity == VERBOSITY_QUIET && warning->kind->severity != SEVERITY_FAILURE)
            continue;
        size_t shown = cases_to_show(warning, verbosity);
        for (size_t i = 0; i < shown; i++)
            print_case(warning->kind, &warning->cases.items[i]);
        if (warning->count > shown)
            fprintf(stderr, "    (and %" PRIu64 " more)\n", warning->count - shown);
        fprintf(stderr, "    %s\n    %s\n", warning->kind->cost, warning->kind->remedy);
    }
}

void json_warnings(struct json *json, const char *key, const struct warnings *warnings)
{
    json_begin_array(json, key);
    ARRAY_FOR_EACH(warning, &warnings->by_kind) {
        json_begin_object(json, NULL);
        json_string(json, "name", warning->kind->name);
        json_string(json, "severity", severity_name(warning->kind->severity));
        json_unsigned(json, "count", warning->count);
        json_string(json, "cost", warning->kind->cost);
        json_string(json, "remedy", warning->kind->remedy);
        json_string(json, "stock_perf", warning->kind->stock_perf);
        json_begin_array(json, "cases");
        ARRAY_FOR_EACH(one, &warning->cases) {
            json_begin_object(json, NULL);
            json_string(json, "file", one->file);
            if (one->offset == NO_OFFSET)
                json_string(json, "offset", NULL);
            else
                json_unsigned(json, "offset", one->offset);
            json_string(json, "detail", one->detail);
            json_end_object(json);
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

struct json json_begin_output(const char *format)
{
    return json_begin_document(stdout, format, JSON_VERSION);
}

void json_end_output(struct json *json, const struct warnings *warnings, bool passed)
{
    json_warnings(json, "warnings", warnings);
    json_bool(json, "passed", passed);
    json_end_document(json);
}

int finish_standard_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    struct error error;
    error_describe_system(&error, "standard output", "write");
    return fail_with(&error);
}
