/* A moment by which a wait must end. */
#ifndef RECORD_DEADLINE_H
#define RECORD_DEADLINE_H

#include <stdint.h>

struct deadline {
    uint64_t time; /* in nanoseconds, on CLOCK_MONOTONIC */
};

#define NO_DEADLINE ((struct deadline){UINT64_MAX})

struct deadline deadline_in(uint64_t milliseconds);
/* Rounded up, and as poll() takes it: a far deadline needs several waits. */
int deadline_milliseconds_left(struct deadline deadline);

#endif
