#include "record/standby/ring.h"

#include <sys/mman.h>
#include <unistd.h>

#include "perfdata/sideband.h"
#include "record/ballast.h"
#include "record/deadline.h"

#define LARGEST_NEWS (MMAP_MAX_PATH_LENGTH + 256u)
#define MOST_MOVED (8u << 20) /* past that, the ring is left to fill */

bool ring_map(struct ring *ring)
{
    void *memory =
        mmap(NULL, buffer_footprint(ring->size), PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
    ring->control = memory == MAP_FAILED ? NULL : memory;
    return ring->control;
}

static uint64_t head_of(const struct ring *ring)
{
    return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

static const uint8_t *mapped_at(const struct ring *ring, uint64_t position)
{
    return (const uint8_t *)ring->control + ring->control->data_offset + position % ring->size;
}

static void copy_out(const struct ring *ring, uint64_t position, size_t size, struct buffer *out)
{
    size_t first = (size_t)min_u64(size, ring->size - position % ring->size);
    buffer_bytes(out, mapped_at(ring, position), first);
    buffer_bytes(out, mapped_at(ring, 0), size - first);
}

static uint64_t exchange_tail(struct ring *ring, uint64_t tail)
{
    return __atomic_exchange_n(&ring->control->data_tail, tail, __ATOMIC_SEQ_CST);
}

static void move_out(struct ring *ring)
{
    uint64_t tail = ring->control->data_tail;
    uint64_t head = head_of(ring);
    copy_out(ring, tail, (size_t)(head - tail), &ring->moved);
    exchange_tail(ring, head);
    /* The kernel tells of a loss only with the ring's next record, which may never come. */
    if (ring->kind == RING_NEWS && head_of(ring) - tail > ring->size - LARGEST_NEWS)
        ring->lossy_until = deadline_in(0).time;
}

bool ring_move_out(struct ring *ring)
{
    if (pthread_mutex_trylock(&ring->lock) != 0)
        return false;
    if (ring->moved.count < MOST_MOVED)
        move_out(ring);
    bool is_due = ring->moved.count >= ring->size / 2;
    pthread_mutex_unlock(&ring->lock);
    return is_due;
}

uint64_t ring_take(struct ring *ring)
{
    if (ring->holds_copies)
        return 0;
    /* A reader that lost the CPU with the lock held would let the ring fill, so it is brief. */
    pthread_mutex_lock(&ring->lock);
    move_out(ring);
    struct buffer moved = ring->moved;
    uint64_t lossy_until = ring->lossy_until;
    ring->moved = (struct buffer){0};
    pthread_mutex_unlock(&ring->lock);
    buffer_bytes(&ring->taken, moved.items, moved.count);
    free(moved.items);
    return lossy_until;
}

uint64_t ring_end(const struct ring *ring)
{
    return ring->holds_copies ? head_of(ring) : ring->taken.count;
}

const uint8_t *ring_word_at(const struct ring *ring, uint64_t position)
{
    return ring->holds_copies ? mapped_at(ring, position) : ring->taken.items + position;
}

struct record ring_record_at(const struct ring *ring, uint64_t position, struct buffer *wrapped)
{
    const uint8_t *start = ring_word_at(ring, position);
    struct cursor bytes = cursor_over(start, record_header_at(start).size, false);
    if (ring->holds_copies && bytes.left > ring->size - position % ring->size) {
        wrapped->count = 0;
        copy_out(ring, position, bytes.left, wrapped);
        bytes.next = wrapped->items;
    }
    struct record record;
    record_frame(&bytes, &record);
    return record;
}

void ring_release(struct ring *ring)
{
    if (ring->holds_copies) {
        ring->earlier_tail = exchange_tail(ring, ring->read_to);
    } else if (ring->read_to) {
        ring->taken.count -= (size_t)ring->read_to;
        memmove(ring->taken.items, ring->taken.items + ring->read_to, ring->taken.count);
        ring->read_to = 0;
    }
    ring->visited_to = ring->read_to;
}

void ring_close(struct ring *ring)
{
    if (ring->control)
        munmap(ring->control, buffer_footprint(ring->size));
    close(ring->fd);
    free(ring->moved.items);
    free(ring->taken.items);
}
