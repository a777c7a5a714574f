#include "libjitwriter/failure.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "libjitwriter/jitwriter.h"

/* Some thread failed, and had no memory in which to keep the reason. */
static atomic_bool message_lost;

void jitw_describe(const char *format, ...)
{
    struct jitw_thread *thread = jitw_this_thread();
    if (!thread) {
        atomic_store(&message_lost, true);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(thread->message, sizeof thread->message, format, arguments);
    va_end(arguments);
}

static const char *remedy_for(int code)
{
    switch (-code) {
    case ENOENT:
    case ENOTDIR:
    case EACCES:
    case EPERM:
    case EROFS:
    case ENAMETOOLONG:
        return "; set JITDUMPDIR to a directory that exists and can be written";
#ifdef EDQUOT
    case EDQUOT:
#endif
    case ENOSPC:
        return "; free some space, or set JITDUMPDIR to another file system";
    case EFBIG:
        return "; raise the file size limit (ulimit -f)";
    case EMFILE:
        return "; raise the limit on open files (ulimit -n)";
    case EFAULT:
        return "; if the code cannot be read where it runs, set read_from";
    default:
        return "";
    }
}

void jitw_describe_system(int code, const char *path, const char *action)
{
    jitw_describe("%.700s: cannot %s: %s%s", path, action, strerror(-code), remedy_for(code));
}

const char *jitwriter_error(void)
{
    const struct jitw_thread *thread = jitw_this_thread();
    if (thread && thread->message[0])
        return thread->message;
    return atomic_load(&message_lost) ? "out of memory, even to describe a failure" : "";
}
