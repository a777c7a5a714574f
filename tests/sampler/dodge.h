/* Work that keeps clear of the kernel's ticks. Call find_ticks() first. */
#ifndef TESTS_SAMPLER_DODGE_H
#define TESTS_SAMPLER_DODGE_H

#include "tests/sampler/spin.h"

SPINNER(between_ticks)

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

#endif
