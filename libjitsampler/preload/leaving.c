#include "libjitsampler/preload/leaving.h"

#include <errno.h>

#include "base/interpose.h"
#include "libjitsampler/preload/actions.h"
#include "libjitsampler/preload/harm.h"
#include "libjitsampler/preload/lease.h"
#include "libjitsampler/preload/session.h"
#include "libjitsampler/sigprof/signal_stack.h"

static atomic_bool has_locked;

void leaving_begin(void)
{
    int before = errno;
    session_pause();
    jsmp_signal_stack_shrink();
    lease_show_absence();
    errno = before;
}

void leaving_end(bool is_for_good)
{
    if (is_for_good)
        session_abandon();
    else
        session_resume();
}

static void leave(void)
{
    leaving_begin();
    leaving_end(true);
}

bool before_locking(void)
{
    bool is_leaving = session_is_ours() && locking_is_tight();
    if (is_leaving)
        leaving_begin();
    return is_leaving;
}

long after_locking(bool is_leaving, long result)
{
    if (result == 0)
        has_locked = true;
    if (is_leaving)
        leaving_end(result == 0);
    return result;
}

INTERPOSE(int, mlockall, int flags)
{
    bool is_leaving = before_locking();
    return (int)after_locking(is_leaving, next_mlockall()(flags));
}

void leave_if_limits_are_tight(void)
{
    if (session_is_ours() && (limits_are_tight() || (has_locked && locking_is_tight())))
        leave();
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
        if (session_is_ours() && host_ignores_our_signal())                                        \
            leave();                                                                               \
        return next_##name() arguments;                                                            \
    }
#define INTERPOSE_SPAWN(name)                                                                      \
    INTERPOSE_START(int, name, (a, b, c, d, e, f), void *a, void *b, void *c, void *d, void *e,    \
                    void *f)

INTERPOSE_SPAWN(posix_spawn)
INTERPOSE_SPAWN(posix_spawnp)
INTERPOSE_START(int, system, (line), const char *line)
INTERPOSE_START(void *, popen, (line, mode), const char *line, const char *mode)
