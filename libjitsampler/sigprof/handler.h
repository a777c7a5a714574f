/* Interrupts by a signal, which is shared with the host. */
#ifndef LIBJITSAMPLER_SIGPROF_HANDLER_H
#define LIBJITSAMPLER_SIGPROF_HANDLER_H

#include <signal.h>

#include "libjitsampler/system.h"

#ifndef IS_PRELOADED
#define IS_PRELOADED 0
#endif

/* The preload library hides its signal from the program, so it takes one that Linux leaves unused.
 */
#if IS_PRELOADED && defined(SIGSTKFLT)
#define SAMPLE_SIGNAL SIGSTKFLT
#else
#define SAMPLE_SIGNAL SIGPROF
#endif

struct jsmp_signal {
    bool is_ours;
    unsigned expirations; /* 0 unless it came from a timer */
    unsigned slot;        /* of that timer */
};

/* Each system says where a signal came from. `thread` is NULL if this one is not registered. */
struct jsmp_signal jsmp_identify_signal(const siginfo_t *info, jitsampler_thread *thread);

/*
 * While our handler is installed, does what sigaction() would to the action that it passes
 * other signals on to. Otherwise returns false. A signal handler may call it.
 */
bool jsmp_exchange_host_action(const struct sigaction *action, struct sigaction *old);

#endif
