/* The text behind jitwriter_error(). A JITW_FAIL macro sets it, and yields the negative code. */
#ifndef LIBJITWRITER_FAILURE_H
#define LIBJITWRITER_FAILURE_H

#include "libjitwriter/system.h"

JITW_INTERNAL void jitw_describe(const char *format, ...)
    __attribute__((format(JITW_PRINTF, 1, 2)));

/* "PATH: cannot ACTION: what the code means; the usual remedy for that". */
JITW_INTERNAL void jitw_describe_system(int code, const char *path, const char *action);

#define JITW_FAIL(code, ...) (jitw_describe(__VA_ARGS__), (code))
#define JITW_FAIL_SYSTEM(code, path, action) (jitw_describe_system(code, path, action), (code))
#define JITW_FAIL_MEMORY() JITW_FAIL(-ENOMEM, "out of memory")

#endif
