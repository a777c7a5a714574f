/* What differs among the systems that have POSIX threads. */
#ifndef LIBJITSAMPLER_POSIX_POSIX_H
#define LIBJITSAMPLER_POSIX_POSIX_H

#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "libjitsampler/system.h"

#define SYSTEM_THREAD_NAME_SIZE 64 /* the most that any of them keeps */

/* A condition variable whose waits end at a time on jsmp_now()'s clock, and such a wait. */
int jsmp_condition_init(pthread_cond_t *condition);
int jsmp_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline);

/* Once, before jsmp_set_current_thread(). The function is called for registered threads. */
int jsmp_current_thread_init(void (*at_thread_exit)(void *thread));

/* Where every worker starts, by which the preload library knows them from the host's threads. */
void *jsmp_worker_main(void *worker);

/* Returns the calling thread's mask as it was. */
static inline sigset_t jsmp_block_signals(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

static inline struct timespec to_timespec(uint64_t time)
{
    return (struct timespec){.tv_sec = (time_t)(time / SECOND), .tv_nsec = (long)(time % SECOND)};
}

/* 0 on failure. */
static inline uint64_t read_clock(clockid_t clock)
{
    struct timespec time;
    if (clock_gettime(clock, &time) != 0)
        return 0;
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

#endif
