/*
 * Follows the process's code and dump markers by comparing scans. What is new is dated to the scan
 * before, so that it precedes its samples. Where one file has taken another's place, there is no
 * telling when, and the samples between the two scans get neither name.
 */
#ifndef LIBJITSAMPLER_MAPPINGS_H
#define LIBJITSAMPLER_MAPPINGS_H

#include "libjitsampler/recording.h"

struct jsmp_scan {
    struct jsmp_mapping *items;
    size_t count;
    size_t capacity;
    char *paths; /* the items', one after another */
    size_t paths_used;
    size_t paths_capacity;
    uint64_t time;
    uint64_t end_time;
    uint64_t last_file, last_file_start; /* an inode, and where its first byte is */
    bool wants_tables; /* the read-only parts of programs, where perf finds how to unwind them */
    bool incomplete;
};

/* All zeros to begin with. */
struct jsmp_mappings {
    struct jsmp_scan announced;
    struct jsmp_scan latest;
};

bool jsmp_mappings_scan(struct jsmp_mappings *mappings, uint64_t now, bool wants_tables);
/* Adds records for what the latest scan found changed. */
void jsmp_mappings_announce(struct jsmp_mappings *mappings, struct jsmp_recording *recording);
/* Once those records are in the file. */
void jsmp_mappings_accept(struct jsmp_mappings *mappings);
void jsmp_mappings_free(struct jsmp_mappings *mappings);

#endif
