/* The events that a recording counts: their attributes, and the ids that tell them apart. */
#ifndef PERFDATA_EVENTS_H
#define PERFDATA_EVENTS_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/table.h"
#include "perfdata/layout.h"

struct event {
    struct buffer attr; /* as in the file */
    ARRAY(uint64_t) ids;

    uint32_t type;
    uint64_t config;
    uint64_t period; /* 0 if the event is sampled by frequency */
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t branch_sample_type;
    uint64_t user_registers; /* which registers a sample holds */
    uint64_t interrupt_registers;
    uint16_t most_frames; /* that the kernel puts in a call chain, or 0 */
    bool is_unwound;      /* see PERFDATA_UNWOUND_MARK */
    bool has_trailers;    /* records other than samples end with their time and ids */
    bool monotonic;       /* times are CLOCK_MONOTONIC */
};

struct event_id {
    uint64_t id;
    uint32_t event;
};

/* All zeros is an empty list. */
struct events {
    ARRAY(struct event) list;
    ARRAY(struct event_id) ids;
    struct table by_id;
};

/* `attr` holds PERFDATA_ATTR_MIN_SIZE bytes or more. */
void events_add(struct events *events, struct cursor attr, struct cursor ids);
/* Takes in the feature that says which events form groups. */
void events_apply_groups(struct events *events, struct cursor groups);
/* Leaves only the first, which takes over the others' ids. Their records must suit its layout. */
void events_join(struct events *events);
/* An index into the list, or NO_INDEX. Id 0 means the first event. */
uint32_t events_find(const struct events *events, uint64_t id);
void events_free(struct events *events);

#endif
