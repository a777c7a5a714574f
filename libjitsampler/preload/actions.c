#include "libjitsampler/preload/actions.h"

#include <signal.h>

#include "base/interpose.h"
#include "libjitsampler/preload/session.h"
#include "libjitsampler/sigprof/handler.h"

static bool exchange(int number, const struct sigaction *action, struct sigaction *old)
{
    if (number != SAMPLE_SIGNAL)
        return false;
    if (session_is_ours())
        return jsmp_exchange_host_action(action, old);
    /* A child of vfork() has actions of its own, and may reset each that is a handler. */
    actions_pass_on_ignoring(&(struct sigaction){0});
    return false;
}

#define INTERPOSE_SIGACTION(name)                                                                  \
    INTERPOSE(int, name, int number, const struct sigaction *action, struct sigaction *old)        \
    {                                                                                              \
        return exchange(number, action, old) ? 0 : next_##name()(number, action, old);             \
    }

INTERPOSE_SIGACTION(sigaction)
INTERPOSE_SIGACTION(__sigaction)

bool host_ignores_our_signal(void)
{
    struct sigaction action;
    return jsmp_exchange_host_action(NULL, &action) && action.sa_handler == SIG_IGN;
}

bool actions_pass_on_ignoring(struct sigaction *ours)
{
    return host_ignores_our_signal() && next_sigaction()(SAMPLE_SIGNAL, NULL, ours) == 0 &&
           ours->sa_flags & (int)SA_SIGINFO &&
           next_sigaction()(SAMPLE_SIGNAL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL) == 0;
}

void actions_take_back(const struct sigaction *ours)
{
    next_sigaction()(SAMPLE_SIGNAL, ours, NULL);
}

typedef void handler_function(int);

static handler_function *set_handler(handler_function *(*next)(int, handler_function *), int number,
                                     handler_function *handler)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    struct sigaction old;
    if (exchange(number, handler == SIG_HOLD ? NULL : &action, &old))
        return old.sa_handler;
    return next(number, handler);
}

#define INTERPOSE_SIGNAL(name)                                                                     \
    INTERPOSE(handler_function *, name, int number, handler_function *handler)                     \
    {                                                                                              \
        return set_handler(next_##name(), number, handler);                                        \
    }

INTERPOSE_SIGNAL(signal)
INTERPOSE_SIGNAL(bsd_signal)
INTERPOSE_SIGNAL(ssignal)
INTERPOSE_SIGNAL(sysv_signal)
INTERPOSE_SIGNAL(__sysv_signal) /* what signal() is called in strict C */
INTERPOSE_SIGNAL(sigset)

INTERPOSE(int, sigignore, int number)
{
    return exchange(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL)
               ? 0
               : next_sigignore()(number);
}

bool actions_exchange_raw(int number, const struct kernel_action *action, struct kernel_action *old)
{
    struct sigaction given = {0};
    if (action && number == SAMPLE_SIGNAL)
        given = (struct sigaction){.sa_handler = action->handler, .sa_flags = (int)action->flags};
    struct sigaction before;
    if (!exchange(number, action ? &given : NULL, &before))
        return false;
    *old = (struct kernel_action){before.sa_handler, (unsigned)before.sa_flags};
    return true;
}
