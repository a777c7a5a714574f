/* Errors, notes and warnings, as text and as JSON. Text from files is made plain here. */
#ifndef CLI_MESSAGES_H
#define CLI_MESSAGES_H

#include "base/json.h"
#include "base/warnings.h"

#define WARNING_CASES_SHOWN 3u /* without -v */

enum verbosity {
    VERBOSITY_QUIET = -1, /* errors only */
    VERBOSITY_NORMAL,
    VERBOSITY_VERBOSE,
};

/* Whether `out` is a terminal that may be given colours. */
bool use_colour(FILE *out);

void print_error(const char *format, ...) PRINTF_LIKE(1, 2);
/* What the command is doing or has done, unless it is to be quiet. */
void print_note(enum verbosity verbosity, const char *format, ...) PRINTF_LIKE(2, 3);
/* One line, made plain. The format has no newline. */
void print_line(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);
/* Prints the error and returns STATUS_FAILED. */
int fail_with(const struct error *error);

void print_warnings(const struct warnings *warnings, enum verbosity verbosity);
/* The same as an array, for a command's JSON. */
void json_warnings(struct json *json, const char *key, const struct warnings *warnings);

/* Every command's JSON is one object on standard output, and ends with the same two fields. */
struct json json_begin_output(const char *format);
void json_end_output(struct json *json, const struct warnings *warnings, bool passed);

/* Flushes standard output. Returns `status`, or STATUS_FAILED if that failed. */
int finish_standard_output(int status);

#endif
