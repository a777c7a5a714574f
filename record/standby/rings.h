/*
 * The kernel's samples of a command and its descendants, and its news of their lives.
 *
 * Among many busy threads, a thread waits the longer for a CPU, the more it has just used. So the
 * reader may wait for seconds, and a mover that does next to nothing makes room far sooner.
 */
#ifndef RECORD_STANDBY_RINGS_H
#define RECORD_STANDBY_RINGS_H

#include <sys/types.h>

#include "record/standby/ring.h"

struct ring_events {
    struct perf_event_attr news;
    struct perf_event_attr samples;
    bool are_unwound;
};

struct rings {
    ARRAY(struct ring) list;
    struct perf_event_attr samples;
    struct perf_event_attr spares;
    pthread_t mover;
    int readers_wait; /* these two are for epoll */
    int movers_wait;
    int nudge; /* from the mover to the reader */
    int end;   /* of the mover */
    bool has_mover;
    bool are_mapped;
};

/*
 * The events begin when `child` runs exec. False if the kernel refuses. Close it either way.
 * The rings are mapped only if they need none of the user's allowance, which ballast.h explains.
 */
bool rings_open(struct rings *rings, pid_t child, const struct ring_events *events);
/* If they are not mapped yet, this takes from the allowance. False if that is not enough either. */
bool rings_start(struct rings *rings);
/* The reader is to stop once `fd` is readable. */
bool rings_stop_at(struct rings *rings, int fd);
/* Waits until there is somewhat to read. False if the reader is to stop. */
bool rings_wait(struct rings *rings);
void rings_close(struct rings *rings);

#endif
