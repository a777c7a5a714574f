/* Where `jitdump record -p` does not run, there is nobody to listen for. */
#include "libjitwriter/failure.h"
#include "libjitwriter/jitwriter.h"

#ifndef __linux__
int jitwriter_listen(jitwriter_listener **listener, jitwriter_switch *on_switch, void *context)
{
    (void)on_switch;
    (void)context;
    if (listener)
        *listener = NULL;
    return JITW_FAIL(-ENOTSUP, "jitwriter_listen() works on Linux only");
}

void jitwriter_stop_listening(jitwriter_listener *listener)
{
    (void)listener;
}
#endif
