/* The one search for perf maps: which file, if any, each recorded process wrote. */
#ifndef ANALYSIS_SOURCES_PERF_MAP_SEARCH_H
#define ANALYSIS_SOURCES_PERF_MAP_SEARCH_H

#include "analysis/sources/sources.h"

struct found_map {
    uint32_t process;
    const char *path;
    const struct input *input; /* NULL if it is refused */
    const char *refusal;
};

/* Looks in the dumps' directories, beside the recording, in a live container, and in /tmp. */
void perf_maps_search(const struct scan *scan, const struct source_options *options,
                      void (*visit)(void *context, const struct found_map *map), void *context);

#endif
