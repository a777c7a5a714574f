/* The addresses that perf can name by itself, from the text file /tmp/perf-PID.map. */
#ifndef INSPECT_PERF_MAP_H
#define INSPECT_PERF_MAP_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

struct perf_map_range {
    uint64_t start, end;
};

/* Free `ranges.items` when done. */
struct perf_map {
    ARRAY(struct perf_map_range) ranges; /* ascending and apart */
};

/* A map that is absent, or that perf would not trust, is empty. */
struct perf_map perf_map_read(uint32_t pid, unsigned input_flags);
bool perf_map_covers(const struct perf_map *map, uint64_t address);

#endif
