/*
 * One of the kernel's buffers. Copies of stacks are read where they lie. Small records are first
 * moved to ordinary memory, which is cheap enough to do on time when reading them is not.
 */
#ifndef RECORD_STANDBY_RING_H
#define RECORD_STANDBY_RING_H

#include <linux/perf_event.h>
#include <pthread.h>

#include "perfdata/record.h"

/* Each CPU has these in this order, so that samples never crowd out the news. */
enum ring_kind {
    RING_NEWS,
    RING_SPARES, /* small samples, which count only while the next ring is full of stack copies */
    RING_SAMPLES,
    RING_KINDS,
};

/* Of a sample. */
struct moment {
    uint64_t time;
    uint32_t tid;
};

struct ring {
    int fd;
    struct perf_event_mmap_page *control; /* NULL until it is mapped */
    size_t size;
    enum ring_kind kind;
    bool holds_copies;

    pthread_mutex_t lock;
    struct buffer moved;
    uint64_t lossy_until; /* a time before which news may have found no room */

    /* The reader's. Positions count in `taken`, unless the ring holds copies. */
    struct buffer taken;
    uint64_t read_to;
    uint64_t visited_to;
    uint64_t earlier_tail; /* before the last release */
    struct moment last_visited;
};

/* False if too little memory may be locked. */
bool ring_map(struct ring *ring);
/* Makes room, unless the reader is at it. Returns whether enough now waits to wake the reader. */
bool ring_move_out(struct ring *ring);

/* The rest is for the reader. This lets it see all so far, and returns `lossy_until`. */
uint64_t ring_take(struct ring *ring);
uint64_t ring_end(const struct ring *ring);
/* Records start and end at whole words, so only they can straddle the ring's end. */
const uint8_t *ring_word_at(const struct ring *ring, uint64_t position);
/* It is valid until the next call with `wrapped`. */
struct record ring_record_at(const struct ring *ring, uint64_t position, struct buffer *wrapped);
/* Gives up what lies before `read_to`. */
void ring_release(struct ring *ring);
void ring_close(struct ring *ring);

#endif
