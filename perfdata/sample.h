/* The fields of a sample, whatever its event's sample_type. */
#ifndef PERFDATA_SAMPLE_H
#define PERFDATA_SAMPLE_H

#include "perfdata/walk.h"

#define UNKNOWN_TASK UINT32_MAX

/* A field that the event does not record is zero or empty. The cursors point into the record. */
struct sample {
    uint32_t event; /* an index into the recording's events */
    uint32_t pid;   /* or UNKNOWN_TASK, as is the tid */
    uint32_t tid;
    uint64_t time;
    uint64_t ip;
    uint64_t address;
    uint64_t period;
    struct cursor callchain; /* u64 each, with PERFDATA_CONTEXT entries between */
    struct cursor raw;
    struct cursor branches;  /* u64 from, to and flags each */
    uint64_t registers_abi;  /* 0 if no user registers were taken */
    struct cursor registers; /* u64 each, for the bits of the event's user_registers */
    struct cursor stack;     /* from the stack pointer up */
};

/* False if the record is damaged, or belongs to no known event. */
bool sample_parse(const struct recording *recording, const struct record *record,
                  struct sample *sample);
/* The same, but quicker: only as far as the period. */
bool sample_parse_start(const struct recording *recording, const struct record *record,
                        struct sample *sample);

/* The body of a sample, cut where fields may be replaced. A part that it lacks is empty. */
struct sample_parts {
    const struct event *event; /* NULL if the sample is damaged */
    struct cursor before_chain, chain, after_chain, registers, stack, after_stack;
    struct cursor interrupt_registers, rest;
};

struct sample_parts sample_split(const struct recording *recording, const struct record *record);
/* Appends any record; a sample without the room that its copied stack did not fill. */
void sample_append_trimmed(const struct recording *recording, const struct record *record,
                           struct buffer *out);

/*
 * Any other kernel record ends with a trailer, which gives event, pid, tid and time. A
 * PERFDATA_CALLCHAIN_DEFERRED record gives its call chain too, and its cookie as the address.
 */
bool sample_parse_trailer(const struct recording *recording, const struct record *record,
                          struct sample *sample);

/* Appends a trailer that readers take as the first event's. */
void sample_append_trailer(const struct recording *recording, struct buffer *out, uint32_t pid,
                           uint32_t tid, uint64_t time);

#endif
