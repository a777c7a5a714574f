/* Mends what particular runtimes get wrong in their perf maps. */
#ifndef ANALYSIS_SOURCES_PERF_MAP_QUIRKS_H
#define ANALYSIS_SOURCES_PERF_MAP_QUIRKS_H

#include "jitdump/dump.h"

/* `names_size` is that of the map's names, which may move. */
void perf_map_mend(struct dump *map, size_t names_size, bool is_whole);

#endif
