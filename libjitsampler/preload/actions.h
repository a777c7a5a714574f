/* The host sees and gets its own handler for our signal, while ours stays installed. */
#ifndef LIBJITSAMPLER_PRELOAD_ACTIONS_H
#define LIBJITSAMPLER_PRELOAD_ACTIONS_H

#include <signal.h>
#include <stdbool.h>

/* How the kernel's form of an action begins, on every CPU but mips. */
struct kernel_action {
    void (*handler)(int);
    unsigned long flags;
};

/* For syscall(SYS_rt_sigaction), whose `action` may be NULL. False if the kernel is to do it. */
bool actions_exchange_raw(int number, const struct kernel_action *action,
                          struct kernel_action *old);

bool host_ignores_our_signal(void);
/*
 * exec() resets a handler, but a new program inherits that a signal is ignored. So this has the
 * kernel ignore ours if the host does. It returns whether it has replaced our action, `ours`.
 */
bool actions_pass_on_ignoring(struct sigaction *ours);
void actions_take_back(const struct sigaction *ours);

#endif
