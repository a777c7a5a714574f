#include "report/perf_map.h"

#include <inttypes.h>

#include "base/file.h"
#include "report/recorded_host.h"
#include "report/text_file.h"
#include "report/warning_kinds.h"

#define NANOSECONDS UINT64_C(1000000000)
#define CLOCK_SLACK_SECONDS 2u
/* An address with more entries than this counts as ambiguous, which bounds the search. */
#define MOST_REPEATS 64u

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

static bool read_map(struct perf_map *map, const char *path, unsigned flags, uint64_t birth,
                     struct error *error)
{
    struct input input;
    if (!input_open(&input, path, flags | INPUT_OWN_LINK, error))
        return false;
    bool is_stale = (uint64_t)input.status.st_mtime + CLOCK_SLACK_SECONDS < birth / NANOSECONDS;
    bool ok = is_stale ? FAIL(error, path, NO_OFFSET, "is older than the recorded process")
                       : text_file_read(input.fd, path, &map->text, error);
    map->status = input.status;
    input_close(&input);
    return ok;
}

/* Whether the search is over. */
static bool try_directory(struct perf_map *map, const char *directory, uint32_t pid, uint64_t birth,
                          unsigned flags, struct warnings *warnings)
{
    char *path = string_format("%s/perf-%" PRIu32 ".map", directory, pid);
    struct stat status;
    struct error error;
    bool is_there = stat(path, &status) == 0 && (status.st_size || !S_ISREG(status.st_mode));
    if (is_there && read_map(map, path, flags, birth, &error)) {
        map->path = path;
        parse(map);
        return true;
    }
    if (is_there)
        warnings_add(warnings, &warning_perf_map_refused, NULL, NO_OFFSET, "%s", error.message);
    free(path);
    return is_there;
}

void perf_map_load(struct perf_map *map, const struct scan *scan, const struct process *process,
                   const struct source_options *options, struct warnings *warnings)
{
    *map = (struct perf_map){0};
    uint64_t birth = process->birth ? recorded_wall_time(&scan->recording, process->birth) : 0;
    unsigned flags = options->dump.input_flags & INPUT_ANY_OWNER;
    ARRAY_FOR_EACH(directory, &options->directories)
        if (try_directory(map, *directory, process->pid, birth, flags, warnings))
            return;
    char *home = path_directory(scan->recording.name);
    if (!try_directory(map, home, process->pid, birth, flags, warnings))
        try_directory(map, "/tmp", process->pid, birth, flags, warnings);
    free(home);
}

void perf_map_free(struct perf_map *map)
{
    free(map->path);
    free(map->text.items);
    free(map->entries.items);
    span_index_free(&map->index);
}

static const struct perf_map_entry *last_entry(const struct perf_map *map, uint64_t address,
                                               uint64_t before)
{
    struct span_bounds bounds = SPAN_UNBOUNDED;
    uint32_t found = span_find(&map->index, address, before - 1, &bounds);
    return found == NO_INDEX ? NULL : &map->entries.items[found];
}

const char *perf_map_find(const struct perf_map *map, uint64_t address, struct warnings *warnings)
{
    const struct perf_map_entry *last = last_entry(map, address, END_OF_TIME);
    const struct perf_map_entry *entry = last;
    for (unsigned repeats = 0; entry; repeats++) {
        if (repeats == MOST_REPEATS || strcmp(entry->name, last->name) != 0) {
            warnings_add(warnings, &warning_perf_map_ambiguous, map->path, NO_OFFSET,
                         "0x%" PRIx64 " is in both '%.200s' and '%.200s'", address, entry->name,
                         last->name);
            return NULL;
        }
        entry = last_entry(map, address, entry->span.time);
    }
    return last ? last->name : NULL;
}
