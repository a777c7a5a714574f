#include "libjitsampler/ring.h"

#include <stdlib.h>
#include <string.h>

#define PREFIX_SIZE 8u
#define IS_GAP 1u /* in a prefix: a cancelled record, or an end that was too short for one */

static atomic_uint *prefix_at(uint8_t *place)
{
    return (atomic_uint *)(void *)place;
}

bool jsmp_ring_init(struct jsmp_ring *ring, size_t size)
{
    while (size & (size - 1))
        size &= size - 1;
    ring->size = size;
    ring->bytes = calloc(1, size);
    return ring->bytes != NULL;
}

void jsmp_ring_free(struct jsmp_ring *ring)
{
    free(ring->bytes);
}

void *jsmp_ring_reserve(struct jsmp_ring *ring, size_t size)
{
    size_t needed = PREFIX_SIZE + size;
    for (;;) {
        /* The tail is read first, so that it cannot be ahead of the head. */
        size_t tail = atomic_load(&ring->tail);
        size_t head = atomic_load(&ring->head);
        size_t offset = head & (ring->size - 1);
        size_t gap = ring->size - offset < needed ? ring->size - offset : 0;
        bool fits = head - tail + gap + needed <= ring->size;
        if (!fits && tail == atomic_load(&ring->tail))
            return NULL;
        if (!fits || !atomic_compare_exchange_weak(&ring->head, &head, head + gap + needed))
            continue;
        if (!gap)
            return ring->bytes + offset + PREFIX_SIZE;
        atomic_store_explicit(prefix_at(ring->bytes + offset), (unsigned)gap | IS_GAP,
                              memory_order_release);
        return ring->bytes + PREFIX_SIZE;
    }
}

void jsmp_ring_commit(void *record, size_t size)
{
    atomic_store_explicit(prefix_at((uint8_t *)record - PREFIX_SIZE),
                          (unsigned)(PREFIX_SIZE + size), memory_order_release);
}

void jsmp_ring_cancel(void *record, size_t size)
{
    jsmp_ring_commit(record, size | IS_GAP);
}

bool jsmp_ring_add(struct jsmp_ring *ring, const void *record, size_t size)
{
    void *place = jsmp_ring_reserve(ring, size);
    if (!place)
        return false;
    memcpy(place, record, size);
    jsmp_ring_commit(place, size);
    return true;
}

size_t jsmp_ring_read(const struct jsmp_ring *ring, size_t head,
                      void (*consume)(void *context, const void *record, size_t size),
                      void *context)
{
    size_t tail = atomic_load(&ring->tail);
    while (tail != head) {
        uint8_t *place = ring->bytes + (tail & (ring->size - 1));
        unsigned prefix = atomic_load_explicit(prefix_at(place), memory_order_acquire);
        if (!prefix)
            break;
        size_t size = prefix & ~IS_GAP;
        if (!(prefix & IS_GAP))
            consume(context, place + PREFIX_SIZE, size - PREFIX_SIZE);
        tail += size;
    }
    return tail;
}

void jsmp_ring_release(struct jsmp_ring *ring, size_t end)
{
    size_t tail = atomic_load(&ring->tail);
    size_t offset = tail & (ring->size - 1);
    size_t size = end - tail;
    size_t before_wrap = size < ring->size - offset ? size : ring->size - offset;
    memset(ring->bytes + offset, 0, before_wrap);
    memset(ring->bytes, 0, size - before_wrap);
    atomic_store(&ring->tail, end);
}
