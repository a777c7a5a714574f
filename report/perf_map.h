/* perf-PID.map, the older way for a runtime to name its code: lines of "START SIZE NAME". */
#ifndef REPORT_PERF_MAP_H
#define REPORT_PERF_MAP_H

#include "inject/analysis.h"

struct perf_map_entry {
    struct span span; /* its time is its line's number */
    const char *name;
};

/* All zeros is an empty map. */
struct perf_map {
    char *path;
    struct stat status;
    struct buffer text;
    ARRAY(struct perf_map_entry) entries;
    struct span_index index;
};

/* Looks in the dumps' directories, beside the recording and in /tmp. May leave the map empty. */
void perf_map_load(struct perf_map *map, const struct scan *scan, const struct process *process,
                   const struct source_options *options, struct warnings *warnings);
void perf_map_free(struct perf_map *map);

/* NULL if the map has no name for the address, or several. */
const char *perf_map_find(const struct perf_map *map, uint64_t address, struct warnings *warnings);

#endif
