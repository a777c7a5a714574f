#include "cli/messages.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/status.h"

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

void print_warning(const char *format, ...)
{
    print_label("warning", YELLOW);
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

bool flush_standard_output(void)
{
    /* A stream remembers that it failed, but not why. */
    static int first_cause;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    errno = first_cause = first_cause ? first_cause : errno;
    return false;
}

int finish_standard_output(int status)
{
    if (flush_standard_output())
        return status;
    struct error error;
    error_describe_system(&error, "standard output", "write");
    return fail_with(&error);
}
