/* Ctrl-C and its kind. While a target runs, they end the recording and do not discard it. */
#ifndef RECORD_STOP_SIGNALS_H
#define RECORD_STOP_SIGNALS_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

sigset_t stop_signal_set(void);
/* For a fork. Our handlers would remove our files. What was ignored stays so, as exec has it. */
void stop_signals_drop_handlers(void);
/* Forgets those that came while they were blocked, and restores the mask. */
void stop_signals_release(const sigset_t *mask_before);
/* Signals are for the thread that waits for the target. */
bool thread_start_without_signals(pthread_t *thread, void *(*run)(void *), void *context);

#endif
