#include "record/standby/pace.h"

#include <time.h>

#include "base/number.h"

#define GOLDEN_PART 0x9e3779b9u /* of 2^32; its multiples spread evenly */

struct pace pace_begin(unsigned frequency)
{
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return (struct pace){.weight = max_u64(SECOND / frequency, (uint64_t)tick.tv_nsec)};
}

bool pace_keeps(struct pace *pace, uint32_t tid, uint64_t period)
{
    size_t known = pace->credits.entries.count;
    uint64_t *credit = number_map_at(&pace->credits, tid, 0);
    /* A head start gives a brief thread its fair chance. */
    if (pace->credits.entries.count > known)
        *credit = pace->weight * (uint32_t)((known + 1) * GOLDEN_PART) >> 32;
    *credit += period;
    if (*credit < pace->weight)
        return false;
    *credit -= pace->weight;
    return true;
}

void pace_free(struct pace *pace)
{
    number_map_free(&pace->credits);
}
