#include "record/standby/rings.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/number.h"
#include "perfdata/sideband.h"
#include "record/ballast.h"
#include "record/deadline.h"

#define LARGEST_RECORD (64u << 10)
#define LARGEST_NEWS (MMAP_MAX_PATH_LENGTH + 256u)

/* In KiB, by kind. Spares shrink last, since no other ring makes up for what they lose. */
static const unsigned plans[][RING_KINDS] = {
    {1024, 512, 2048}, {512, 256, 1024}, {256, 128, 512},
    {128, 64, 256},    {64, 64, 64},     {32, 16, 64},
};

static size_t planned_size(size_t plan, enum ring_kind kind)
{
    return (size_t)max_u64((uint64_t)plans[plan][kind] << 10, (uint64_t)sysconf(_SC_PAGESIZE));
}

static bool add_ring(struct rings *rings, enum ring_kind kind, struct perf_event_attr attr,
                     pid_t child, int cpu, size_t plan)
{
    size_t size = planned_size(plan, kind);
    attr.disabled = attr.enable_on_exec = attr.inherit = attr.watermark = 1;
    attr.wakeup_watermark = (uint32_t)size / (kind == RING_NEWS ? 4 : 2);
    int fd = (int)syscall(SYS_perf_event_open, &attr, child, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return false;
    void *memory = mmap(NULL, buffer_footprint(size), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    /* Descriptors are scarce with many CPUs, and the spares need wake nobody. */
    if (memory == MAP_FAILED || kind == RING_SPARES) {
        close(fd);
        fd = -1;
    }
    rings->lacked_memory = memory == MAP_FAILED;
    if (memory == MAP_FAILED)
        return false;
    *ARRAY_PUSH(&rings->list) = (struct ring){.control = memory, .kind = kind, .size = size};
    *ARRAY_PUSH(&rings->polls) = (struct pollfd){fd, POLLIN, 0};
    return true;
}

static void remove_rings(struct rings *rings)
{
    for (size_t i = 0; i < rings->list.count; i++) {
        munmap(rings->list.items[i].control, buffer_footprint(rings->list.items[i].size));
        if (rings->polls.items[i].fd >= 0)
            close(rings->polls.items[i].fd);
    }
    rings->list.count = rings->polls.count = 0;
}

/* Its timer runs just ahead of the other's, so the kernel serves both in one interrupt. */
static struct perf_event_attr spare_event(struct perf_event_attr attr, size_t size)
{
    attr.sample_type &= ~(uint64_t)(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
    attr.exclude_callchain_user = 0;
    attr.sample_regs_user = attr.sample_stack_user = 0;
    /* A smaller ring than perf's gets shorter chains, so that it lasts about as long. */
    attr.sample_max_stack =
        (uint16_t)(size < USUAL_BUFFER ? PERF_MAX_STACK_DEPTH * size / USUAL_BUFFER : 0);
    return attr;
}

static bool add_all(struct rings *rings, pid_t child, struct perf_event_attr news,
                    struct perf_event_attr samples, size_t plan)
{
    int cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
    struct perf_event_attr spares = spare_event(samples, planned_size(plan, RING_SPARES));
    for (int cpu = 0; cpu < cpus; cpu++) {
        if (!add_ring(rings, RING_NEWS, news, child, cpu, plan)) {
            if (errno != ENODEV) /* or that CPU is off */
                return false;
        } else if ((rings->has_spares && !add_ring(rings, RING_SPARES, spares, child, cpu, plan)) ||
                   !add_ring(rings, RING_SAMPLES, samples, child, cpu, plan)) {
            return false;
        }
    }
    return true;
}

bool rings_open(struct rings *rings, pid_t child, struct perf_event_attr news,
                struct perf_event_attr samples)
{
    *rings = (struct rings){.period = samples.sample_period,
                            .has_spares = samples.sample_type & PERF_SAMPLE_STACK_USER};
    size_t least = 0;
    for (enum ring_kind kind = RING_NEWS; kind < RING_KINDS; kind++)
        least += buffer_footprint(planned_size(LENGTH_OF(plans) - 1, kind));
    struct ballast ballast = ballast_take(least);
    /* Only the kernel knows how much may be locked. */
    for (size_t plan = 0; !rings->list.count && plan < LENGTH_OF(plans); plan++)
        if (!add_all(rings, child, news, samples, plan))
            remove_rings(rings);
    ballast_drop(&ballast);
    return rings->list.count;
}

bool rings_wait(struct rings *rings, int stop)
{
    size_t count = rings->polls.count;
    ARRAY_RESERVE(&rings->polls, 1);
    struct pollfd *polls = rings->polls.items;
    polls[count] = (struct pollfd){stop, POLLIN, 0};
    poll(polls, count + 1, -1);
    /* Once every process has ended, the rings say so without a pause. */
    if (polls->revents & POLLHUP)
        poll(&polls[count], 1, -1);
    return !polls[count].revents;
}

static uint64_t head_of(const struct ring *ring)
{
    return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

/* Records start and end at whole words, so only they can straddle the ring's end. */
static const uint8_t *word_at(const struct ring *ring, uint64_t position)
{
    return (const uint8_t *)ring->control + ring->control->data_offset + position % ring->size;
}

static struct perfdata_record_header header_at(const struct ring *ring, uint64_t position)
{
    return record_header_at(word_at(ring, position));
}

/* Whatever led to a record from before `now` is in some ring already, so later ones must wait. */
static void list_records(struct rings *rings, size_t index, uint64_t now)
{
    struct ring *ring = &rings->list.items[index];
    for (uint64_t head = head_of(ring); ring->read_to < head;) {
        struct perfdata_record_header header = header_at(ring, ring->read_to);
        uint64_t time;
        size_t at = header.type == PERFDATA_SAMPLE ? offsetof(struct perfdata_sample_start, time)
                                                   : header.size - sizeof time;
        memcpy(&time, word_at(ring, ring->read_to + at), sizeof time);
        if (time > now)
            return;
        *ARRAY_PUSH(&rings->by_time) =
            (struct keyed){time, (uint64_t)index << 32 | ring->read_to % ring->size};
        ring->read_to += header.size;
    }
}

static struct record record_at(struct rings *rings, uint64_t place)
{
    const struct ring *ring = &rings->list.items[place >> 32];
    size_t offset = (uint32_t)place;
    size_t size = header_at(ring, offset).size;
    struct cursor bytes = cursor_over(word_at(ring, offset), size, false);
    if (size > ring->size - offset) {
        rings->wrapped.count = 0;
        buffer_bytes(&rings->wrapped, bytes.next, ring->size - offset);
        buffer_bytes(&rings->wrapped, word_at(ring, 0), size - rings->wrapped.count);
        bytes.next = rings->wrapped.items;
    }
    struct record record;
    record_frame(&bytes, &record);
    return record;
}

/* The kernel tells of a loss only with the ring's next record, which may never come. */
static bool may_have_overflowed(const struct rings *rings, size_t index, uint64_t tail)
{
    const struct ring *ring = &rings->list.items[index];
    return ring->kind == RING_NEWS && head_of(ring) - tail > ring->size - LARGEST_NEWS;
}

/* Whether the largest sample had no room at that time, just after those that were visited. */
static bool was_full(const struct rings *rings, const struct ring *ring, uint64_t time)
{
    bool precedes_release =
        time < rings->released_by && ring->visited_to - ring->earlier_tail <= ring->size;
    uint64_t tail = precedes_release ? ring->earlier_tail : ring->control->data_tail;
    return ring->visited_to - tail > ring->size - LARGEST_RECORD;
}

static struct moment moment_at(const struct ring *ring, uint64_t position)
{
    struct moment moment;
    memcpy(&moment.time, word_at(ring, position + offsetof(struct perfdata_sample_start, time)),
           sizeof moment.time);
    memcpy(&moment.tid, word_at(ring, position + offsetof(struct perfdata_sample_start, tid)),
           sizeof moment.tid);
    return moment;
}

/* All zeros if there is none yet. */
static struct moment next_to_visit(const struct ring *ring)
{
    for (uint64_t at = ring->visited_to; at < head_of(ring); at += header_at(ring, at).size)
        if (header_at(ring, at).type == PERFDATA_SAMPLE)
            return moment_at(ring, at);
    return (struct moment){0};
}

static bool are_twins(const struct rings *rings, struct moment earlier, struct moment later)
{
    return earlier.tid == later.tid && later.time - earlier.time < rings->period / 2;
}

/* The two timers may change places, and a short copy may fit in a ring that is full for others. */
static bool lacks_copy(const struct rings *rings, const struct ring *copies, struct moment spare)
{
    return was_full(rings, copies, spare.time) && !are_twins(rings, copies->last_visited, spare) &&
           !are_twins(rings, spare, next_to_visit(copies));
}

static void visit_if_it_counts(struct rings *rings, uint64_t place, ring_visitor *visit,
                               void *context)
{
    struct ring *ring = &rings->list.items[place >> 32];
    struct record record = record_at(rings, place);
    bool is_spare = ring->kind == RING_SPARES && record.type == PERFDATA_SAMPLE;
    bool is_made_good =
        rings->has_spares && ring->kind == RING_SAMPLES && record.type == PERFDATA_LOST;
    ring->visited_to += record.size;
    if (record.type == PERFDATA_SAMPLE)
        ring->last_visited = moment_at(ring, (uint32_t)place);
    if (is_spare ? lacks_copy(rings, ring + 1, ring->last_visited) : !is_made_good)
        visit(context, &record, is_spare);
}

bool rings_drain(struct rings *rings, ring_visitor *visit, void *context)
{
    rings->drained_to = deadline_in(0).time;
    bool is_whole = !rings->lost_news;
    rings->by_time.count = 0;
    for (size_t i = 0; i < rings->list.count; i++) {
        list_records(rings, i, rings->drained_to);
        is_whole &= !may_have_overflowed(rings, i, rings->list.items[i].control->data_tail);
    }
    sort_keyed(rings->by_time.items, rings->by_time.count);
    for (size_t i = 0; is_whole && i < rings->by_time.count; i++)
        visit_if_it_counts(rings, rings->by_time.items[i].value, visit, context);
    rings->lost_news = false;
    for (size_t i = 0; i < rings->list.count; i++) {
        struct ring *ring = &rings->list.items[i];
        ring->visited_to = ring->read_to;
        ring->earlier_tail =
            __atomic_exchange_n(&ring->control->data_tail, ring->read_to, __ATOMIC_SEQ_CST);
        rings->lost_news |= may_have_overflowed(rings, i, ring->earlier_tail);
    }
    rings->released_by = deadline_in(0).time;
    return is_whole;
}

void rings_close(struct rings *rings)
{
    remove_rings(rings);
    free(rings->list.items);
    free(rings->polls.items);
    free(rings->by_time.items);
    free(rings->wrapped.items);
}
