#include "record/standby/rings.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libjitsampler/linux/short_slices.h"
#include "record/ballast.h"
#include "record/standby/spares.h"
#include "record/stop_signals.h"

#define WAKES_AT_ONCE 64
#define STOP UINT32_MAX /* where a wake has the index of a ring */

/* In KiB, by kind. Spares shrink last, since no other ring makes up for what they lose. */
static const unsigned plans[][RING_KINDS] = {
    {1024, 512, 2048}, {256, 512, 1024}, {128, 256, 512},
    {64, 128, 256},    {32, 128, 64},    {32, 16, 64},
};

static size_t planned_size(size_t plan, enum ring_kind kind)
{
    return (size_t)max_u64((uint64_t)plans[plan][kind] << 10, (uint64_t)sysconf(_SC_PAGESIZE));
}

static bool wake_at(int wait, int fd, uint32_t index)
{
    struct epoll_event wake = {.events = EPOLLIN | EPOLLET, .data.u32 = index};
    return epoll_ctl(wait, EPOLL_CTL_ADD, fd, &wake) == 0;
}

static bool add_ring(struct rings *rings, enum ring_kind kind, struct perf_event_attr attr,
                     pid_t child, int cpu, size_t plan)
{
    struct ring ring = {.size = planned_size(plan, kind),
                        .kind = kind,
                        .holds_copies = kind == RING_SAMPLES && attr.sample_stack_user,
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    attr.disabled = attr.enable_on_exec = attr.inherit = attr.watermark = 1;
    attr.wakeup_watermark = (uint32_t)ring.size / (ring.holds_copies ? 2 : 4);
    ring.fd = (int)syscall(SYS_perf_event_open, &attr, child, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (ring.fd >= 0)
        *ARRAY_PUSH(&rings->list) = ring;
    return ring.fd >= 0;
}

static void remove_rings(struct rings *rings)
{
    ARRAY_FOR_EACH(ring, &rings->list)
        ring_close(ring);
    rings->list.count = 0;
}

static bool add_all(struct rings *rings, pid_t child, const struct ring_events *events, size_t plan)
{
    int cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
    rings->spares =
        spares_event(events->samples, planned_size(plan, RING_SPARES), events->are_unwound);
    bool has_spares = events->samples.sample_stack_user;
    for (int cpu = 0; cpu < cpus; cpu++) {
        if (!add_ring(rings, RING_NEWS, events->news, child, cpu, plan)) {
            if (errno != ENODEV) /* or that CPU is off */
                return false;
        } else if ((has_spares && !add_ring(rings, RING_SPARES, rings->spares, child, cpu, plan)) ||
                   !add_ring(rings, RING_SAMPLES, events->samples, child, cpu, plan)) {
            return false;
        }
    }
    return true;
}

static bool map_all(struct rings *rings)
{
    ARRAY_FOR_EACH(ring, &rings->list)
        if (!ring_map(ring))
            return false;
    ARRAY_FOR_EACH(ring, &rings->list)
        if (!wake_at(ring->holds_copies ? rings->readers_wait : rings->movers_wait, ring->fd,
                     (uint32_t)(ring - rings->list.items)))
            return false;
    return true;
}

/* Only the kernel knows how much may be locked. If nothing fits, the smallest are left unmapped. */
static bool add_largest(struct rings *rings, pid_t child, const struct ring_events *events)
{
    struct ballast ballast = ballast_take(0);
    for (size_t plan = 0; !rings->are_mapped && plan < LENGTH_OF(plans); plan++) {
        rings->are_mapped = add_all(rings, child, events, plan) && map_all(rings);
        if (!rings->are_mapped)
            remove_rings(rings);
    }
    ballast_drop(&ballast);
    return rings->are_mapped || add_all(rings, child, events, LENGTH_OF(plans) - 1);
}

static bool map_late(struct rings *rings)
{
    size_t least = 0;
    for (enum ring_kind kind = RING_NEWS; kind < RING_KINDS; kind++)
        least += buffer_footprint(planned_size(LENGTH_OF(plans) - 1, kind));
    struct ballast ballast = ballast_take(least);
    rings->are_mapped = map_all(rings);
    if (!rings->are_mapped)
        remove_rings(rings);
    ballast_drop(&ballast);
    return rings->are_mapped;
}

/* Each CPU takes three. The command has forked already, and keeps its own limit. */
static void allow_more_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static void *move_records(void *context)
{
    struct rings *rings = context;
    struct epoll_event wakes[WAKES_AT_ONCE];
    ask_for_short_slices();
    for (;;) {
        bool is_due = false;
        for (int left = epoll_wait(rings->movers_wait, wakes, WAKES_AT_ONCE, -1); left > 0;) {
            uint32_t index = wakes[--left].data.u32;
            if (index == STOP)
                return NULL;
            is_due |= ring_move_out(&rings->list.items[index]);
        }
        if (is_due)
            eventfd_write(rings->nudge, 1);
    }
}

bool rings_open(struct rings *rings, pid_t child, const struct ring_events *events)
{
    allow_more_descriptors();
    *rings = (struct rings){.samples = events->samples,
                            .readers_wait = epoll_create1(EPOLL_CLOEXEC),
                            .movers_wait = epoll_create1(EPOLL_CLOEXEC),
                            .nudge = eventfd(0, EFD_CLOEXEC),
                            .end = eventfd(0, EFD_CLOEXEC)};
    return wake_at(rings->readers_wait, rings->nudge, 0) &&
           wake_at(rings->movers_wait, rings->end, STOP) && add_largest(rings, child, events);
}

bool rings_start(struct rings *rings)
{
    rings->has_mover = (rings->are_mapped || map_late(rings)) &&
                       thread_start_without_signals(&rings->mover, move_records, rings);
    return rings->has_mover;
}

bool rings_stop_at(struct rings *rings, int fd)
{
    return wake_at(rings->readers_wait, fd, STOP);
}

bool rings_wait(struct rings *rings)
{
    struct epoll_event wakes[WAKES_AT_ONCE];
    for (int left = epoll_wait(rings->readers_wait, wakes, WAKES_AT_ONCE, -1); left > 0;)
        if (wakes[--left].data.u32 == STOP)
            return false;
    return true;
}

void rings_close(struct rings *rings)
{
    if (rings->has_mover) {
        eventfd_write(rings->end, 1);
        pthread_join(rings->mover, NULL);
    }
    remove_rings(rings);
    free(rings->list.items);
    const int fds[] = {rings->readers_wait, rings->movers_wait, rings->nudge, rings->end};
    for (size_t i = 0; i < LENGTH_OF(fds); i++)
        if (fds[i] >= 0)
            close(fds[i]);
}
