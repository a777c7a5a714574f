/* The figures of one run. */
#ifndef INSPECT_STATS_H
#define INSPECT_STATS_H

#include "inspect/summary.h"

#define TIMELINE_STEPS 10u

struct timeline_step {
    uint64_t start; /* a time of the dump's */
    uint64_t loads;
    uint64_t bytes;
};

struct top_entry {
    const char *name; /* NULL for code that was entered but never logged */
    uint64_t value;
    uint64_t address; /* of such code */
    struct code_totals totals;
};

/* The highest values first. */
struct top_list {
    ARRAY(struct top_entry) list;
    bool trimmed; /* once, while it was being filled */
};

struct stats {
    const struct run_dumps *run;
    const struct dump *first; /* the timeline has the dumps whose times are in its unit */
    struct summary summary;
    uint64_t moves;
    uint64_t removals;
    bool has_entry_counts;
    uint64_t entries;
    uint64_t first_time, last_time;
    uint64_t step_length;
    struct timeline_step timeline[TIMELINE_STEPS];
    size_t step_count;
    struct top_list largest, most_recompiled, most_entered;
};

/* Each ranking keeps its first `top`, which is at least 1. */
void stats_compute(struct stats *stats, const struct run_dumps *run, const struct patterns *strip,
                   size_t top, struct warnings *warnings);
void stats_free(struct stats *stats);

void stats_print(const struct stats *stats, FILE *out);
void stats_json(const struct stats *stats, struct json *json);

#endif
