/* The clock of the systems that are sampled by signal. */
#include "libjitsampler/posix/posix.h"

uint64_t jsmp_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int jsmp_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    int result = pthread_condattr_init(&attributes);
    if (result)
        return result;
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    result = pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
    return result;
}

int jsmp_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline)
{
    struct timespec time = to_timespec(deadline);
    return pthread_cond_timedwait(condition, mutex, &time);
}
