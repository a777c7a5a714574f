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

/* Defines a function that uses this much CPU time, nearly all of it in its own code. */
#define SPINNER(name)                                                                              \
    void name(uint64_t duration);                                                                  \
    __attribute__((noinline)) void name(uint64_t duration)                                         \
    {                                                                                              \
        static const char *volatile unique = #name; /* or the compiler folds them into one */      \
        for (uint64_t end = cpu_now() + duration; cpu_now() < end;)                                \
            for (unsigned i = 0; i < 200000; i++)                                                  \
                (void)unique;                                                                      \
    }

#endif
