#include "report/map_names.h"

#include <inttypes.h>

#include "base/file.h"
#include "report/recorded_host.h"
#include "report/warning_kinds.h"

/* An address with more entries than this counts as ambiguous, which bounds the search. */
#define MOST_REPEATS 64u

static bool read_first_found(struct perf_map *map, const struct scan *scan, uint32_t pid,
                             const struct source_options *options, struct error *error)
{
    char *home = path_directory(scan->recording.name);
    size_t given = options->directories.count;
    bool ok = true;
    for (size_t i = 0; ok && !map->path && i < given + 2; i++) {
        const char *directory = i < given    ? options->directories.items[i]
                                : i == given ? home
                                             : PERF_MAP_DIRECTORY;
        ok = perf_map_read(map, directory, pid, options->dump.input_flags, error);
    }
    free(home);
    return ok;
}

/* Nothing removes a map, so one may be left from an earlier process with the same pid. */
static bool check_age(const struct perf_map *map, const struct scan *scan,
                      const struct process *process, struct error *error)
{
    uint64_t birth = process->birth ? recorded_wall_time(&scan->recording, process->birth) : 0;
    return !map->path || (uint64_t)map->status.st_mtime + FILE_TIME_SLACK >= birth / SECOND ||
           FAIL(error, map->path, NO_OFFSET, "is older than the recorded process");
}

void map_names_load(struct perf_map *map, const struct scan *scan, const struct process *process,
                    const struct source_options *options, struct warnings *warnings)
{
    *map = (struct perf_map){0};
    struct error error;
    if (read_first_found(map, scan, process->pid, options, &error) &&
        check_age(map, scan, process, &error))
        return;
    warnings_add(warnings, &warning_perf_map_refused, NULL, NO_OFFSET, "%s", error.message);
    perf_map_free(map);
}

const char *map_names_find(const struct perf_map *map, uint64_t address, struct warnings *warnings)
{
    const struct perf_map_entry *last = perf_map_find(map, address, NULL);
    const struct perf_map_entry *entry = last;
    for (unsigned repeats = 0; entry; repeats++, entry = perf_map_find(map, address, entry)) {
        if (repeats == MOST_REPEATS) {
            warnings_add(warnings, &warning_perf_map_ambiguous, map->path, NO_OFFSET,
                         "0x%" PRIx64 " is past the limit of %u entries", address, MOST_REPEATS);
            return NULL;
        }
        if (strcmp(entry->name, last->name) != 0) {
            warnings_add(warnings, &warning_perf_map_ambiguous, map->path, NO_OFFSET,
                         "0x%" PRIx64 " is in both '%.200s' and '%.200s'", address, entry->name,
                         last->name);
            return NULL;
        }
    }
    return last ? last->name : NULL;
}
