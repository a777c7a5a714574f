#include "inspect/perf_map.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/input.h"
#include "base/number.h"

static int compare_starts(const void *a, const void *b)
{
    return COMPARE(((const struct perf_map_range *)a)->start,
                   ((const struct perf_map_range *)b)->start);
}

static void merge_ranges(struct perf_map *map)
{
    ARRAY_SORT(&map->ranges, compare_starts);
    size_t kept = 0;
    ARRAY_FOR_EACH(range, &map->ranges) {
        struct perf_map_range *last = &map->ranges.items[kept - (kept > 0)];
        if (kept && range->start <= last->end)
            last->end = max_u64(last->end, range->end);
        else
            map->ranges.items[kept++] = *range;
    }
    map->ranges.count = kept;
}

/* Each line is "START SIZE NAME", in hexadecimal. */
static void read_lines(FILE *file, struct perf_map *map)
{
    char piece[256];
    for (bool starts_line = true; fgets(piece, sizeof piece, file);
         starts_line = strchr(piece, '\n')) {
        char *rest;
        uint64_t start = strtoull(piece, &rest, 16);
        uint64_t size = strtoull(rest, &rest, 16);
        if (starts_line && size && *rest == ' ')
            *ARRAY_PUSH(&map->ranges) = (struct perf_map_range){start, saturating_add(start, size)};
    }
}

struct perf_map perf_map_read(uint32_t pid, unsigned input_flags)
{
    struct perf_map map = {0};
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%" PRIu32 ".map", pid);
    struct input input;
    struct error ignored;
    if (!input_open(&input, path, (input_flags & INPUT_ANY_OWNER) | INPUT_NO_LINK, &ignored))
        return map;
    FILE *file = memory_require(fdopen(input.fd, "r"));
    read_lines(file, &map);
    fclose(file);
    merge_ranges(&map);
    return map;
}

static int compare_with_range(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const struct perf_map_range *range = item;
    return (address >= range->end) - (address < range->start);
}

bool perf_map_covers(const struct perf_map *map, uint64_t address)
{
    return map->ranges.count && bsearch(&address, map->ranges.items, map->ranges.count,
                                        sizeof *map->ranges.items, compare_with_range);
}
