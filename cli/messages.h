/* Errors, warnings and notes, on standard error. Text from files is made plain here. */
#ifndef CLI_MESSAGES_H
#define CLI_MESSAGES_H

#include <stdio.h>

#include "base/error.h"

enum verbosity {
    VERBOSITY_QUIET = -1, /* errors only */
    VERBOSITY_NORMAL,
    VERBOSITY_VERBOSE,
};

/* Whether `out` is a terminal that may be given colours. */
bool use_colour(FILE *out);

void print_error(const char *format, ...) PRINTF_LIKE(1, 2);
void print_warning(const char *format, ...) PRINTF_LIKE(1, 2);
/* What the command is doing or has done, unless it is to be quiet. */
void print_note(enum verbosity verbosity, const char *format, ...) PRINTF_LIKE(2, 3);
/* One line, made plain. The format has no newline. */
void print_line(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* Prints the error and returns STATUS_FAILED. */
int fail_with(const struct error *error);

/* After a failure, errno says why the first one happened. */
bool flush_standard_output(void);
/* Flushes standard output. Returns `status`, or STATUS_FAILED if that failed. */
int finish_standard_output(int status);

#endif
