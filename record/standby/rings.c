#include "record/standby/rings.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perfdata/sideband.h"
#include "record/deadline.h"

#define LARGEST_RING (2u << 20)
/* With the news, this fits in what each user may lock for each CPU. */
#define SMALLEST_RING (256u << 10)
#define LARGEST_NEWS (MMAP_MAX_PATH_LENGTH + 256u)
#define WAKE_AT_PART 4u

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static bool add_ring(struct rings *rings, struct perf_event_attr attr, pid_t child, int cpu,
                     size_t size)
{
    attr.disabled = attr.enable_on_exec = attr.inherit = attr.watermark = 1;
    attr.wakeup_watermark = (uint32_t)size / WAKE_AT_PART;
    int fd = (int)syscall(SYS_perf_event_open, &attr, child, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno == ENODEV; /* that CPU is off */
    void *memory = mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED) {
        close(fd);
        return false;
    }
    *ARRAY_PUSH(&rings->list) = (struct ring){.control = memory, .size = size};
    *ARRAY_PUSH(&rings->polls) = (struct pollfd){fd, POLLIN, 0};
    return true;
}

static void remove_rings(struct rings *rings)
{
    for (size_t i = 0; i < rings->list.count; i++) {
        munmap(rings->list.items[i].control, page_size() + rings->list.items[i].size);
        close(rings->polls.items[i].fd);
    }
    rings->list.count = rings->polls.count = 0;
}

static bool holds_news(size_t index)
{
    return index % 2 == 0;
}

bool rings_open(struct rings *rings, pid_t child, struct perf_event_attr news,
                struct perf_event_attr samples)
{
    int cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
    *rings = (struct rings){0};
    /* How much may be locked depends on the user's other processes too. */
    for (size_t size = LARGEST_RING; size >= SMALLEST_RING; size /= 2) {
        int cpu = 0;
        while (cpu < cpus && add_ring(rings, news, child, cpu, size / 2) &&
               add_ring(rings, samples, child, cpu, size))
            cpu++;
        if (cpu == cpus && rings->list.count)
            return true;
        remove_rings(rings);
    }
    return false;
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
    return holds_news(index) && head_of(ring) - tail > ring->size - LARGEST_NEWS;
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
    for (size_t i = 0; is_whole && i < rings->by_time.count; i++) {
        struct record record = record_at(rings, rings->by_time.items[i].value);
        visit(context, &record);
    }
    rings->lost_news = false;
    for (size_t i = 0; i < rings->list.count; i++) {
        const struct ring *ring = &rings->list.items[i];
        uint64_t tail =
            __atomic_exchange_n(&ring->control->data_tail, ring->read_to, __ATOMIC_SEQ_CST);
        rings->lost_news |= may_have_overflowed(rings, i, tail);
    }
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
