/*
 * A queue of records for many producers, which never wait, and one consumer. Each record is
 * contiguous, behind a word that stays 0 until the record is complete.
 */
#ifndef LIBJITSAMPLER_RING_H
#define LIBJITSAMPLER_RING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct jsmp_ring {
    uint8_t *bytes;
    size_t size;        /* a power of two */
    atomic_size_t head; /* the bytes ever reserved, and ever consumed; both wrap around */
    atomic_size_t tail;
};

/* Rounds `size` down to a power of two. */
bool jsmp_ring_init(struct jsmp_ring *ring, size_t size);
void jsmp_ring_free(struct jsmp_ring *ring);

/* Zeroed, aligned room for `size` bytes, a multiple of 8; or NULL if the ring is full. */
void *jsmp_ring_reserve(struct jsmp_ring *ring, size_t size);
void jsmp_ring_commit(void *record, size_t size);
void jsmp_ring_cancel(void *record, size_t size);
/* Reserves, copies and commits. */
bool jsmp_ring_add(struct jsmp_ring *ring, const void *record, size_t size);

/*
 * Hands over the complete records that were reserved before `head` had this value, and returns
 * where they end. They stay in the ring until they are released.
 */
size_t jsmp_ring_read(const struct jsmp_ring *ring, size_t head,
                      void (*consume)(void *context, const void *record, size_t size),
                      void *context);
void jsmp_ring_release(struct jsmp_ring *ring, size_t end);

#endif
