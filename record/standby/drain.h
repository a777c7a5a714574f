/* Reads all rings in the order of time, and takes a spare sample where its copy found no room. */
#ifndef RECORD_STANDBY_DRAIN_H
#define RECORD_STANDBY_DRAIN_H

#include "base/sort.h"
#include "record/standby/rings.h"

typedef void record_taker(void *context, const struct record *record);

/* Begin with the first three, and zeros. */
struct drain {
    struct rings *rings;
    record_taker *take;
    void *context;

    ARRAY(struct keyed) by_time;
    struct buffer wrapped;
    struct buffer widened;
    uint64_t drained_to;  /* a time */
    uint64_t released_by; /* a time by which the last turn had made room */
};

/* Hands over what has happened so far. If news may have been lost, it drops it all. */
bool drain_turn(struct drain *drain);
void drain_free(struct drain *drain);

#endif
