#include "record/deadline.h"

#include <limits.h>
#include <time.h>

#include "base/number.h"

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

struct deadline deadline_in(uint64_t milliseconds)
{
    return (struct deadline){now() + milliseconds * MILLISECOND};
}

int deadline_milliseconds_left(struct deadline deadline)
{
    uint64_t left = saturating_subtract(deadline.time, now());
    return (int)min_u64((left + MILLISECOND - 1) / MILLISECOND, INT_MAX);
}
