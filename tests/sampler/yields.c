/* Shares a CPU with a rival. Prints its work's and its whole time in ms.    yields [naps] */
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "tests/sampler/spin.h"

SPINNER(work)
SPINNER(rival_work)

static void *rival(void *unused)
{
    rival_work(MILLISECONDS(60000));
    return unused;
}

/* As a runtime's idle worker does: it is mostly ready to run, but hardly ever runs. */
static void idle(int naps)
{
    uint64_t start = clock_now(CLOCK_MONOTONIC);
    for (int turn = 1; clock_now(CLOCK_MONOTONIC) - start < MILLISECONDS(400); turn++)
        if (naps && turn % 4 == 0)
            usleep(2000);
        else
            sched_yield();
}

int main(int argc, char **argv)
{
    int naps = argc == 2 && strcmp(argv[1], "naps") == 0;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    pthread_t thread;
    REQUIRE(!sched_setaffinity(0, sizeof one, &one) && !pthread_create(&thread, NULL, rival, NULL));
    uint64_t start = clock_now(CLOCK_MONOTONIC), worked = 0;
    for (int round = 0; round < 4; round++) {
        idle(naps);
        uint64_t before = clock_now(CLOCK_MONOTONIC);
        work(MILLISECONDS(60));
        worked += clock_now(CLOCK_MONOTONIC) - before;
    }
    printf("%f %f\n", (double)worked / 1e6, (double)(clock_now(CLOCK_MONOTONIC) - start) / 1e6);
}
