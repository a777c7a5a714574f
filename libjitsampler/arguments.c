/* Takes in what callers pass, and tells them what was wrong with it. */
#include <errno.h>
#include <string.h>

#include "libjitsampler/core.h"

/* Anything larger is an uninitialised field rather than a struct from the future. */
#define MAX_STRUCT_SIZE 4096

const char *jitsampler_error(void)
{
    if (jsmp_reasons_init() != 0)
        return NO_INIT_REASON;
    const char *reason = jsmp_last_reason();
    return reason ? reason : "";
}

int jsmp_fail(int code, const char *reason)
{
    if (jsmp_reasons_init() == 0)
        jsmp_set_last_reason(reason);
    return code;
}

int jsmp_copy_options(void *ours, size_t our_size, const void *theirs)
{
    memset(ours, 0, our_size);
    if (!theirs)
        return 0;
    size_t size = *(const size_t *)theirs;
    if (size < sizeof size || size > MAX_STRUCT_SIZE || size % sizeof size)
        return jsmp_fail(-EINVAL, "set struct_size to the sizeof the options");
    for (size_t i = our_size; i < size; i++)
        if (((const char *)theirs)[i])
            return jsmp_fail(-ENOTSUP, "an option needs a later release of libjitsampler");
    memcpy(ours, theirs, size < our_size ? size : our_size);
    return 0;
}
