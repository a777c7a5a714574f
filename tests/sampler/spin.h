/* Busy loops with names that a profile can be checked for. */
#ifndef TESTS_SAMPLER_SPIN_H
#define TESTS_SAMPLER_SPIN_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MILLISECONDS(count) ((uint64_t)(count)*1000000)

#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), abort()))

static inline uint64_t clock_now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static inline uint64_t cpu_now(void)
{
    return clock_now(CLOCK_THREAD_CPUTIME_ID);
}

/*
 * How many steps to take before looking at the clock again. On a busy machine each look is a
 * chance to lose the CPU, and so to be sampled there, so there are only a few.
 */
static inline uint64_t next_steps(uint64_t start, uint64_t duration, uint64_t steps_so_far)
{
    uint64_t used = cpu_now() - start + 1;
    if (used >= duration)
        return 0;
    uint64_t estimate = (uint64_t)((double)steps_so_far * (double)(duration - used) / (double)used);
    return 100000 + (estimate / 4 * 3 < 30 * steps_so_far ? estimate / 4 * 3 : 30 * steps_so_far);
}

/* Defines a function that uses this much CPU time, nearly all of it in its own code. */
#define SPINNER(name)                                                                              \
    void name(uint64_t duration);                                                                  \
    __attribute__((noinline)) void name(uint64_t duration)                                         \
    {                                                                                              \
        static const char *volatile unique = #name; /* or the compiler folds them into one */      \
        uint64_t start = cpu_now();                                                                \
        for (uint64_t done = 0, steps; (steps = next_steps(start, duration, done)); done += steps) \
            for (uint64_t i = 0, x = 1; i < steps; i++) {                                          \
                x = x * x + (uintptr_t)unique;                                                     \
                __asm__ volatile("" : "+r"(x));                                                    \
            }                                                                                      \
    }

#endif
