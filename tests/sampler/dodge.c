/*
 * Works only between the kernel's ticks, and then steadily, each for the same CPU time. Prints both
 * times in ms.    dodge one-thread|brief-threads|to-the-end
 */
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#include "tests/sampler/spin.h"

#define WORK MILLISECONDS(400)

SPINNER(between_ticks)
SPINNER(steady)

static uint64_t tick, first_tick, dodged;

static void find_ticks(void)
{
    struct timespec step;
    REQUIRE(clock_getres(CLOCK_MONOTONIC_COARSE, &step) == 0);
    tick = (uint64_t)step.tv_nsec;
    for (uint64_t before = clock_now(CLOCK_MONOTONIC_COARSE);
         clock_now(CLOCK_MONOTONIC_COARSE) == before;)
        first_tick = clock_now(CLOCK_MONOTONIC);
}

static void *work_after_a_tick(void *unused)
{
    uint64_t now = clock_now(CLOCK_MONOTONIC);
    uint64_t start = now + tick - (now - first_tick) % tick + tick / 16;
    struct timespec until = {(time_t)(start / 1000000000), (long)(start % 1000000000)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    uint64_t before = cpu_now();
    between_ticks(tick / 2);
    dodged += cpu_now() - before;
    return unused;
}

static void *work_steadily(void *duration)
{
    steady((uintptr_t)duration);
    return NULL;
}

static void call(bool in_a_thread, void *(*function)(void *), uintptr_t argument)
{
    pthread_t thread;
    if (!in_a_thread)
        function((void *)argument);
    else
        REQUIRE(!pthread_create(&thread, NULL, function, (void *)argument) &&
                !pthread_join(thread, NULL));
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    bool has_threads = strcmp(argv[1], "brief-threads") == 0;
    bool ends_dodging = strcmp(argv[1], "to-the-end") == 0;
    if (ends_dodging)
        steady(WORK);
    find_ticks();
    while (dodged < WORK)
        call(has_threads, work_after_a_tick, 0);
    for (int part = 0; part < 20 && !ends_dodging; part++)
        call(has_threads, work_steadily, WORK / 20);
    printf("%f %f\n", (double)dodged / 1e6, (double)WORK / 1e6);
}
