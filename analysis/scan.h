/*
 * Stage 1: what a recording says of its processes, its dumps and its order.
 *
 * Where a recording has no times, a record's position stands in for its time throughout.
 */
#ifndef ANALYSIS_SCAN_H
#define ANALYSIS_SCAN_H

#include "analysis/processes.h"
#include "perfdata/sample.h"

/* The mapping by which a process made its dump known. */
struct marker {
    uint64_t position;
    uint16_t size;
    uint32_t pid;
    uint32_t file;   /* an index into the mapped files */
    uint32_t source; /* filled in when the dumps are found */
    uint64_t time;   /* 0 if it predates the recording */
    uint64_t address;
};

struct scan {
    struct recording recording;
    struct processes processes;
    ARRAY(struct marker) markers; /* in file order */
    /* For each round: where its first timed record is, and the latest time by its end. */
    ARRAY(uint64_t) round_positions;
    ARRAY(uint64_t) round_times;
    ARRAY(uint64_t) slice_times;       /* of the last timed sample before each slice, or 0 */
    struct number_map deferred_chains; /* by tid and cookie: the position of such a record */
    ARRAY(uint64_t) samples_by_event;
    struct time_conversion conversion;
    uint64_t first_time;
    uint64_t first_sample_time;
    uint64_t last_time;
    uint64_t sample_count;
    uint64_t lost_count; /* of records that the recorder had to drop */
    bool has_times;
    bool is_monotonic; /* every event was recorded with -k mono */
    bool has_copied_stacks;
    bool has_hardware_trace;
};

/* Is shown each of the kernel's records other than samples, for what a scan does not keep. */
struct sideband_listener {
    void (*take)(void *context, const struct record *record, uint64_t time); /* may be NULL */
    void *context;
};

struct scan_options {
    const char *path;
    unsigned input_flags; /* as for recording_open() */
    struct sideband_listener listener;
    struct recording *opened; /* if not NULL, it is taken over instead of opening `path` */
};

/* Close it also after a failure. */
bool scan_open(struct scan *scan, const struct scan_options *options, struct warnings *warnings,
               struct error *error);
void scan_close(struct scan *scan);

/* Nanoseconds since the first sample. 0 for time 0, which is unknown. */
static inline int64_t scan_elapsed(const struct scan *scan, uint64_t time)
{
    return time ? (int64_t)(time - scan->first_sample_time) : 0;
}

/* Where a new record must go for readers to take it in at `time`. */
uint64_t scan_position_for(const struct scan *scan, uint64_t time);

#endif
