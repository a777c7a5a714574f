#include "record/perf_maps.h"

#include <inttypes.h>
#include <unistd.h>

#include "analysis/sources/perf_map_search.h"

struct copier {
    const struct workspace *workspace;
    struct scan scan;
};

/* A map that cannot be copied is still found where it is. */
static void copy_in(void *context, const struct found_map *map)
{
    const struct copier *copier = context;
    const struct output_directory *directory = &copier->workspace->directory;
    if (!map->input)
        return;
    char *name =
        string_format("perf-%" PRIu32 ".map", copier->scan.processes.list.items[map->process].pid);
    struct error ignored;
    int copy = output_directory_add(directory, name, &ignored);
    if (copy >= 0) {
        /* Its time tells which of the processes with this pid wrote it. */
        const struct timespec times[] = {map->input->status.st_atim, map->input->status.st_mtim};
        bool is_whole =
            input_copy(map->input, map->path, copy, name, &ignored) && futimens(copy, times) == 0;
        if (close(copy) != 0 || !is_whole)
            unlinkat(directory->fd, name, 0);
    }
    free(name);
}

/* Whatever is wrong with the recording, the injection that follows will say. */
void copy_perf_maps(const struct workspace *workspace)
{
    struct copier copier = {.workspace = workspace};
    struct warnings warnings = {0};
    struct error error;
    if (scan_open(&copier.scan, &(struct scan_options){.path = workspace->recording}, &warnings,
                  &error))
        perf_maps_search(&copier.scan, &(struct source_options){0}, copy_in, &copier);
    scan_close(&copier.scan);
    warnings_free(&warnings);
}
