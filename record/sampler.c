#include "record/sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "record/preload.h"

#define LIBRARY "libjitsampler-preload.so"
#define HOLD_ATTEMPTS 2000 /* a millisecond apart */

bool sampler_switch_on(const struct record_request *request, const struct workspace *workspace,
                       struct environment *environment, struct error *error)
{
    if (!preload_helper(LIBRARY, environment, error))
        return false;
    environment_set(environment, "JITSAMPLER_OUTPUT", string_copy(workspace->recording));
    environment_set(environment, "JITSAMPLER_APPEND", string_copy("1"));
    environment_set(environment, "JITSAMPLER_FREQUENCY", string_format("%u", request->frequency));
    environment_set(environment, "JITSAMPLER_MODE",
                    string_copy(request->wall_clock ? "wall" : "cpu"));
    environment_set(environment, "JITSAMPLER_STACKS",
                    string_copy(request->call_graph == CALL_GRAPH_NONE ? "0" : "1"));
    return true;
}

/* This kind of lock outlasts the closing of other descriptors for the file. */
int sampler_hold_recording(const struct workspace *workspace)
{
    int fd = open(workspace->recording, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    for (int attempt = 0; fd >= 0 && attempt < HOLD_ATTEMPTS; attempt++) {
        if (fcntl(fd, F_OFD_SETLK, &lock) == 0 || errno != EAGAIN)
            break;
        usleep(1000);
    }
    return fd;
}
