#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void error_describe(struct error *error, const char *file, uint64_t offset, const char *format, ...)
{
    /* A long path is cut so that the cause always fits. */
    int used = 0;
    if (file)
        used = snprintf(error->message, sizeof error->message, "%.500s: ", file);
    if (offset != NO_OFFSET)
        used += snprintf(error->message + used, sizeof error->message - (size_t)used,
                         "offset %" PRIu64 ": ", offset);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - (size_t)used, format, arguments);
    va_end(arguments);
    error->system_code = 0;
}

static const char *remedy_for(int code)
{
    switch (code) {
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
    case ENAMETOOLONG:
        return "; check the path";
    case EACCES:
    case EPERM:
        return "; check the permissions of the file and its directory";
    case EROFS:
        return "; choose a place that can be written";
    case ENOSPC:
    case EDQUOT:
        return "; free some space or choose another place";
    case EFBIG:
        return "; raise the file size limit (ulimit -f)";
    case ENOMEM:
        return "; raise the memory limit (ulimit -v)";
    case EMFILE:
        return "; raise the limit on open files (ulimit -n)";
    default:
        return "";
    }
}

void error_describe_system(struct error *error, const char *file, const char *action)
{
    int code = errno;
    error_describe(error, file, NO_OFFSET, "cannot %s: %s%s", action, strerror(code),
                   remedy_for(code));
    error->system_code = code;
}
