#include "libjitsampler/preload/calls.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/interpose.h"
#include "libjitsampler/preload/actions.h"
#include "libjitsampler/preload/filters.h"
#include "libjitsampler/preload/leaving.h"
#include "libjitsampler/preload/session.h"
#include "libjitsampler/sigprof/signal_stack.h"

#define MODE_FILTER 2 /* for prctl() */
#define SET_STRICT 0  /* for seccomp() */
#define SET_FILTER 1
#define COUNTER_FAULTS 2 /* for PR_SET_TSC; every reading of a clock then does */

/* Afterwards it would be too late to end our threads. Some memory is left even once they have. */
static long confine(any_function *real, WORDS)
{
    bool is_leaving = session_is_ours();
    if (is_leaving)
        leaving_begin();
    jsmp_keeps_memory++;
    long result = real(a, b, c, d, e, f, g);
    if (result < 0)
        jsmp_keeps_memory--;
    if (is_leaving)
        leaving_end(result >= 0);
    return result;
}

static bool sets_limit(long number)
{
#ifdef SYS_setrlimit
    if (number == SYS_setrlimit)
        return true;
#endif
    return number == SYS_prlimit64;
}

static bool confines(long number, long what, long mode, long filter)
{
    bool is_prctl = number == SYS_prctl;
    if (is_prctl ? (int)what != PR_SET_SECCOMP : (int)what > SET_FILTER)
        return is_prctl && (int)what == PR_SET_TSC && (int)mode == COUNTER_FAULTS;
    bool has_filter = is_prctl ? (int)mode == MODE_FILTER : (int)what == SET_FILTER;
    return !has_filter || (filter && !filter_is_mild((const struct filter *)filter));
}

/* Chromium resets every handler so, in a child that has yet to run exec. */
static long exchange_action(any_function *real, WORDS)
{
    struct kernel_action old;
    if (e != KERNEL_SET_SIZE || !actions_exchange_raw((int)b, (const void *)c, &old))
        return real(a, b, c, d, e, f, g);
    long result = real(a, b, 0, d, e, f, g); /* which fills in the rest */
    if (result == 0 && d)
        *(struct kernel_action *)d = old;
    return result;
}

bool call_matters(long number)
{
    return number == SYS_prctl || number == SYS_seccomp || number == SYS_rt_sigaction ||
           number == SYS_unshare || number == SYS_setns || number == SYS_exit ||
           number == SYS_mlockall || sets_limit(number);
}

long call_make(any_function *real, WORDS)
{
#ifndef __mips__
    if (a == SYS_rt_sigaction)
        return exchange_action(real, a, b, c, d, e, f, g);
#endif
    if ((a == SYS_prctl || a == SYS_seccomp) && confines(a, b, c, d) &&
        (session_is_ours() || !session_is_wanted()))
        return confine(real, a, b, c, d, e, f, g);
    if (a == SYS_mlockall) {
        bool is_leaving = before_locking();
        return after_locking(is_leaving, real(a, b, c, d, e, f, g));
    }
    if (a == SYS_unshare)
        return unshare((int)b);
    if (a == SYS_setns)
        return setns((int)b, (int)c);
    if (a == SYS_exit && session_is_ours() && real(SYS_gettid, 0, 0, 0, 0, 0, 0) == getpid())
        session_forget_thread();
    long result = real(a, b, c, d, e, f, g);
    if (sets_limit(a))
        leave_if_limits_are_tight();
    return result;
}

EXPORT(int, prctl, int what, long first, long second, long third, long fourth)
{
    return (int)syscall(SYS_prctl, (long)what, first, second, third, fourth);
}
