/* For a thread that wakes often, and must not wait long among busy ones. */
#ifndef LIBJITSAMPLER_LINUX_SHORT_SLICES_H
#define LIBJITSAMPLER_LINUX_SHORT_SLICES_H

#include <sched.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SHORTEST_SLICE 100000u /* nanoseconds */

/* Since Linux 6.12, a thread that asks for short slices gets a busy CPU sooner when it wakes. */
static inline void ask_for_short_slices(void)
{
    struct {
        uint32_t size;
        uint32_t policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime;
        uint64_t deadline;
        uint64_t period;
    } attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.runtime = SHORTEST_SLICE;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

#endif
