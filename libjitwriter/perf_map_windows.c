/* No profiler looks for a perf map on Windows, so one is never opened. */
#include "libjitwriter/system.h"

int jitw_perf_map_open(struct jitw_file *map)
{
    (void)map;
    return -ENOTSUP;
}

int jitw_perf_map_append(struct jitw_file *map, const void *line, size_t size)
{
    (void)map;
    (void)line;
    (void)size;
    return -ENOTSUP;
}
