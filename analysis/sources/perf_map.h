/*
 * perf-PID.map, the older way for a runtime to name its code: lines of "START SIZE NAME". It is
 * read as a dump whose loads have names, and no code, times or other records.
 */
#ifndef ANALYSIS_SOURCES_PERF_MAP_H
#define ANALYSIS_SOURCES_PERF_MAP_H

#include "jitdump/dump.h"

/*
 * NULL if it cannot be read. If it can, but a line had to be left out, the error describes the
 * first such line; otherwise its message is empty.
 */
struct dump *perf_map_read(const struct input *input, const char *path, struct error *error);
void perf_map_close(struct dump *map);

#endif
