#include "inject/perf_map.h"

#include <inttypes.h>

#include "base/text_file.h"

static void parse(struct perf_map *map)
{
    char *rest = (char *)map->text.items;
    for (char *line; (line = text_file_next_line(&rest));) {
        uint64_t start;
        uint64_t size;
        uint64_t number = map->entries.count + 1;
        if (text_file_hex(&line, &start) && text_file_hex(&line, &size) && *line &&
            start + size > start)
            *ARRAY_PUSH(&map->entries) =
                (struct perf_map_entry){{start, start + size, number}, line};
    }
    span_index_build(&map->index, SPAN_ARRAY(&map->entries), 0, map->entries.count, NULL);
}

bool perf_map_read(struct perf_map *map, const char *directory, uint32_t pid, unsigned input_flags,
                   struct error *error)
{
    *map = (struct perf_map){.path = string_format("%s/perf-%" PRIu32 ".map", directory, pid)};
    struct stat status;
    if (stat(map->path, &status) || (S_ISREG(status.st_mode) && !status.st_size)) {
        perf_map_free(map);
        return true;
    }
    struct input input;
    if (!input_open(&input, map->path, (input_flags & INPUT_ANY_OWNER) | INPUT_OWN_LINK, error))
        return false;
    map->status = input.status;
    bool ok = text_file_read(input.fd, map->path, &map->text, error);
    input_close(&input);
    if (ok)
        parse(map);
    return ok;
}

void perf_map_free(struct perf_map *map)
{
    free(map->path);
    free(map->text.items);
    free(map->entries.items);
    span_index_free(&map->index);
    *map = (struct perf_map){0};
}

const struct perf_map_entry *perf_map_find(const struct perf_map *map, uint64_t address,
                                           const struct perf_map_entry *later)
{
    struct span_bounds bounds = SPAN_UNBOUNDED;
    uint64_t last_line = later ? later->span.time - 1 : map->entries.count;
    uint32_t found = span_find(&map->index, address, last_line, &bounds);
    return found == NO_INDEX ? NULL : &map->entries.items[found];
}
