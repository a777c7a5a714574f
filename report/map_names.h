/* Names from perf maps, for generated code that no dump describes. */
#ifndef REPORT_MAP_NAMES_H
#define REPORT_MAP_NAMES_H

#include "inject/perf_map.h"
#include "inject/sources.h"

/* Looks in the dumps' directories, beside the recording and in /tmp. May leave the map empty. */
void map_names_load(struct perf_map *map, const struct scan *scan, const struct process *process,
                    const struct source_options *options, struct warnings *warnings);
/* NULL if the map has no name for the address, or several. */
const char *map_names_find(const struct perf_map *map, uint64_t address, struct warnings *warnings);

#endif
