/* Errors and warnings, on standard error. Text from files is made plain here. */
#ifndef CLI_MESSAGES_H
#define CLI_MESSAGES_H

#include "base/json.h"
#include "base/warnings.h"

enum verbosity {
    VERBOSITY_QUIET = -1, /* errors only */
    VERBOSITY_NORMAL,
    VERBOSITY_VERBOSE,
};

/* Whether `out` is a terminal that may be given colours. */
bool use_colour(FILE *out);

void print_error(const char *format, ...) PRINTF_LIKE(1, 2);
/* One line, made plain. The format has no newline. */
void print_line(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* Prints the error and returns STATUS_FAILED. */
int fail_with(const struct error *error);

void print_warnings(const struct warnings *warnings, enum verbosity verbosity);
/* The same as an array, for a command's JSON. */
void json_warnings(struct json *json, const char *key, const struct warnings *warnings);

/* Flushes standard output. Returns `status`, or STATUS_FAILED if that failed. */
int finish_standard_output(int status);

#endif
