/*
 * Works briefly between waits, perhaps on a CPU that it must then win back from a rival. Prints its
 * work's and its whole time in ms.    bursts sleep|condition [rival]
 */
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "tests/sampler/spin.h"

#define WAIT_MICROSECONDS 100

SPINNER(rival_work)

static void *rival(void *unused)
{
    rival_work(MILLISECONDS(60000));
    return unused;
}

__attribute__((noinline)) static void burst(void)
{
    for (volatile int i = 0; i < 100000; i++)
        continue;
}

/* The C library makes this wait without a call that the sampler sees. */
static void await_condition(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    int64_t end = (int64_t)clock_now(CLOCK_REALTIME) + WAIT_MICROSECONDS * INT64_C(1000);
    pthread_mutex_lock(&lock);
    pthread_cond_timedwait(&never, &lock, &(struct timespec){end / 1000000000, end % 1000000000});
    pthread_mutex_unlock(&lock);
}

int main(int argc, char **argv)
{
    bool has_rival = argc > 2;
    pthread_t thread;
    REQUIRE(argc > 1 && (!has_rival || !pthread_create(&thread, NULL, rival, NULL)));
    uint64_t start = clock_now(CLOCK_MONOTONIC), worked = 0;
    while (clock_now(CLOCK_PROCESS_CPUTIME_ID) < MILLISECONDS(500)) {
        clockid_t clock = has_rival ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
        uint64_t before = clock_now(clock);
        burst();
        worked += clock_now(clock) - before;
        if (strcmp(argv[1], "sleep") == 0)
            usleep(WAIT_MICROSECONDS);
        else
            await_condition();
    }
    printf("%f %f\n", (double)worked / 1e6, (double)(clock_now(CLOCK_MONOTONIC) - start) / 1e6);
}
