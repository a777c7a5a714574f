#include "record/sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "record/helpers.h"

#define LIBRARY "libjitsampler-preload.so"
#define HOLD_ATTEMPTS 2000 /* a millisecond apart */

/* LD_PRELOAD is split at spaces and colons, but the search path only at colons and semicolons. */
static bool preload(const char *library, struct environment *environment, struct error *error)
{
    bool has_space = strchr(library, ' ');
    if (strchr(library, ':') || (has_space && strchr(library, ';')))
        return FAIL(error, library, NO_OFFSET,
                    "cannot be preloaded from such a path; install jitdump elsewhere");
    if (has_space)
        environment_prepend(environment, "LD_LIBRARY_PATH", path_directory(library), ':');
    environment_prepend(environment, "LD_PRELOAD", string_copy(has_space ? LIBRARY : library), ':');
    /* AddressSanitizer otherwise refuses to start after another library. */
    environment_prepend(environment, "ASAN_OPTIONS", string_copy("verify_asan_link_order=0"), ':');
    return true;
}

bool sampler_switch_on(const struct record_request *request, const char *recording,
                       struct environment *environment, struct error *error)
{
    char *library = find_helper(LIBRARY);
    bool usable = library
                      ? preload(library, environment, error)
                      : FAIL(error, LIBRARY, NO_OFFSET,
                             "is not in lib/jitdump/ beside this program; install jitdump again");
    free(library);
    if (!usable)
        return false;
    environment_set(environment, "JITSAMPLER_OUTPUT", string_copy(recording));
    environment_set(environment, "JITSAMPLER_APPEND", string_copy("1"));
    environment_set(environment, "JITSAMPLER_FREQUENCY", string_format("%u", request->frequency));
    environment_set(environment, "JITSAMPLER_MODE",
                    string_copy(request->wall_clock ? "wall" : "cpu"));
    environment_set(environment, "JITSAMPLER_STACKS",
                    string_copy(request->call_graph == CALL_GRAPH_NONE ? "0" : "1"));
    return true;
}

/* This kind of lock outlasts the closing of other descriptors for the file. */
int sampler_hold_recording(const char *recording)
{
    int fd = open(recording, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    for (int attempt = 0; fd >= 0 && attempt < HOLD_ATTEMPTS; attempt++) {
        if (fcntl(fd, F_OFD_SETLK, &lock) == 0 || errno != EAGAIN)
            break;
        usleep(1000);
    }
    return fd;
}
