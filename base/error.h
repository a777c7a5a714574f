/* Why something could not be done, in words for the user. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

#define NO_OFFSET UINT64_MAX

/* Text from files may be in `message`: whoever prints it makes it plain. */
struct error {
    char message[1024]; /* "FILE: offset N: cause; remedy" */
    int system_code;    /* the errno value behind it, or 0 */
};

/* `file` may be NULL, and `offset` NO_OFFSET. */
void error_describe(struct error *error, const char *file, uint64_t offset, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* "FILE: cannot ACTION: what errno says; the usual remedy for that". */
void error_describe_system(struct error *error, const char *file, const char *action);

/* The same two, as expressions that are false: `return FAIL(error, path, offset, "...")`. */
#define FAIL(...) (error_describe(__VA_ARGS__), false)
#define FAIL_SYSTEM(...) (error_describe_system(__VA_ARGS__), false)

#endif
