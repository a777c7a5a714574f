/* The kernel's samples of a command and its descendants, and its news of their lives. */
#ifndef RECORD_STANDBY_RINGS_H
#define RECORD_STANDBY_RINGS_H

#include <linux/perf_event.h>
#include <poll.h>
#include <sys/types.h>

#include "base/sort.h"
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
    struct perf_event_mmap_page *control;
    enum ring_kind kind;
    size_t size;
    uint64_t read_to;
    uint64_t visited_to;
    struct moment last_visited;
    uint64_t earlier_tail; /* before the last release */
};

struct rings {
    ARRAY(struct ring) list;
    ARRAY(struct pollfd) polls; /* one for each ring, and the last for whoever ends the wait */
    ARRAY(struct keyed) by_time;
    struct buffer wrapped;
    uint64_t drained_to;  /* a time */
    uint64_t released_by; /* a time by which the last drain had made room */
    uint64_t period;
    bool has_spares;
    bool lacked_memory; /* if they could not be opened */
    bool lost_news;
};

/*
 * The events begin when `child` runs exec. Spares have the fields of `samples` up to the call
 * chain. False if the kernel refuses. Close it either way.
 */
bool rings_open(struct rings *rings, pid_t child, struct perf_event_attr news,
                struct perf_event_attr samples);
/* Waits until a ring has filled somewhat. False once `stop` is readable. */
bool rings_wait(struct rings *rings, int stop);

typedef void ring_visitor(void *context, const struct record *record, bool is_spare);
/* Hands over what has happened so far, in order. If news may have been lost, it drops it all. */
bool rings_drain(struct rings *rings, ring_visitor *visit, void *context);
void rings_close(struct rings *rings);

#endif
