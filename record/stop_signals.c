#include "record/stop_signals.h"

#include <time.h>

#include "base/memory.h"

static const int stop_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

sigset_t stop_signal_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < LENGTH_OF(stop_signals); i++)
        sigaddset(&set, stop_signals[i]);
    return set;
}

void stop_signals_drop_handlers(void)
{
    for (size_t i = 0; i < LENGTH_OF(stop_signals); i++)
        if (signal(stop_signals[i], SIG_DFL) == SIG_IGN)
            signal(stop_signals[i], SIG_IGN);
}

void stop_signals_release(const sigset_t *mask_before)
{
    sigset_t stops = stop_signal_set();
    while (sigtimedwait(&stops, NULL, &(struct timespec){0, 0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, mask_before, NULL);
}

bool thread_start_without_signals(pthread_t *thread, void *(*run)(void *), void *context)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = pthread_create(thread, NULL, run, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}
