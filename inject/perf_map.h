/* perf-PID.map, the older way for a runtime to name its code: lines of "START SIZE NAME". */
#ifndef INJECT_PERF_MAP_H
#define INJECT_PERF_MAP_H

#include "base/buffer.h"
#include "base/input.h"
#include "inject/span_index.h"

#define PERF_MAP_DIRECTORY "/tmp"

struct perf_map_entry {
    struct span span; /* its time is its line's number */
    const char *name;
};

/* All zeros is an empty map. */
struct perf_map {
    char *path; /* NULL if it is empty */
    struct stat status;
    struct buffer text;
    ARRAY(struct perf_map_entry) entries;
    struct span_index index;
};

/*
 * Of `input_flags`, only INPUT_ANY_OWNER counts. A file that is absent or empty is no failure.
 * Free the map also after one.
 */
bool perf_map_read(struct perf_map *map, const char *directory, uint32_t pid, unsigned input_flags,
                   struct error *error);
/* Leaves it empty. */
void perf_map_free(struct perf_map *map);

/* The last entry that covers the address, or NULL; if `later` is not NULL, the last before that. */
const struct perf_map_entry *perf_map_find(const struct perf_map *map, uint64_t address,
                                           const struct perf_map_entry *later);

#endif
