#include "libjitsampler/preload/leaving.h"

#include <errno.h>

#include "base/interpose.h"
#include "libjitsampler/preload/actions.h"
#include "libjitsampler/preload/harm.h"
#include "libjitsampler/preload/hidden_stack.h"
#include "libjitsampler/preload/lease.h"
#include "libjitsampler/preload/session.h"

void leaving_begin(void)
{
    int before = errno;
    session_pause();
    hidden_stack_withdraw();
    lease_show_absence();
    errno = before;
}

void leaving_end(bool is_for_good)
{
    if (is_for_good) {
        session_abandon();
        return;
    }
    hidden_stack_restore();
    session_resume();
}

INTERPOSE(int, mlockall, int flags)
{
    bool leaves = session_is_ours() && locking_is_tight();
    if (leaves)
        leaving_begin();
    int result = next_mlockall()(flags);
    if (leaves)
        leaving_end(result == 0);
    return result;
}

static void leave_if(bool (*must)(void))
{
    if (session_is_ours() && must()) {
        leaving_begin();
        leaving_end(true);
    }
}

void leave_if_limits_are_tight(void)
{
    leave_if(limits_are_tight);
}

#define INTERPOSE_LIMIT(name, arguments, ...)                                                      \
    INTERPOSE(int, name, __VA_ARGS__)                                                              \
    {                                                                                              \
        int result = next_##name() arguments;                                                      \
        if (result == 0 && wanted)                                                                 \
            leave_if_limits_are_tight();                                                           \
        return result;                                                                             \
    }

INTERPOSE_LIMIT(setrlimit, (kind, wanted), int kind, const void *wanted)
INTERPOSE_LIMIT(prlimit, (pid, kind, wanted, old), int pid, int kind, const void *wanted, void *old)
#ifdef __GLIBC__
INTERPOSE_LIMIT(setrlimit64, (kind, wanted), int kind, const void *wanted)
INTERPOSE_LIMIT(prlimit64, (pid, kind, wanted, old), int pid, int kind, const void *wanted,
                void *old)
#endif

/* These reset our handler in the child, which should inherit that the signal is ignored. */
#define INTERPOSE_START(result, name, arguments, ...)                                              \
    INTERPOSE(result, name, __VA_ARGS__)                                                           \
    {                                                                                              \
        leave_if(host_ignores_our_signal);                                                         \
        return next_##name() arguments;                                                            \
    }
#define INTERPOSE_SPAWN(name)                                                                      \
    INTERPOSE_START(int, name, (a, b, c, d, e, f), void *a, void *b, void *c, void *d, void *e,    \
                    void *f)

INTERPOSE_SPAWN(posix_spawn)
INTERPOSE_SPAWN(posix_spawnp)
INTERPOSE_START(int, system, (line), const char *line)
INTERPOSE_START(void *, popen, (line, mode), const char *line, const char *mode)
