/* The clock of dumps and of the collector's notes. */
#ifndef AGENTS_MONOTONIC_H
#define AGENTS_MONOTONIC_H

#include <stdint.h>
#include <time.h>

static inline uint64_t nanoseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#endif
