#include "record/perf_maps.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "agents/collector/settings.h"
#include "analysis/runtimes.h"
#include "analysis/sources/perf_map_search.h"
#include "base/files/file.h"
#include "base/text.h"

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

static bool mentions(char *const *words, const char *part)
{
    size_t count = 0;
    while (words[count])
        count++;
    char *text = text_join((const char *const *)words, count, " ");
    bool is_there = strstr(text, part);
    free(text);
    return is_there;
}

/* A bit for each runtime whose map only our switches asked for. */
static uint32_t runtimes_with_our_maps(const struct record_request *request)
{
    /* An outer `record` needs them too, and removes them in its turn. */
    if (!request->command || getenv(COLLECTOR_FOLDER))
        return 0;
    uint32_t chosen = 0;
    for (size_t i = 0; i < runtime_count; i++) {
        bool is_ours = runtimes[i].map_switches[0];
        for (const char *const *word = runtimes[i].map_switches; *word; word++)
            is_ours &= !mentions(request->command, *word) && !mentions(environ, *word);
        if (is_ours)
            chosen |= 1u << i;
    }
    return chosen & request->runtimes;
}

/* The map goes only if it is of this run, can no longer grow, and is empty or has been copied. */
static void remove_original(const struct workspace *workspace, uint32_t pid)
{
    char *path = string_format("/tmp/perf-%" PRIu32 ".map", pid);
    struct stat map;
    struct stat copy;
    if (kill((pid_t)pid, 0) != 0 && errno == ESRCH && lstat(path, &map) == 0 &&
        S_ISREG(map.st_mode) && map.st_mtime + FILE_TIME_SLACK >= workspace->began &&
        (!map.st_size || (fstatat(workspace->directory.fd, path_base(path), &copy, 0) == 0 &&
                          copy.st_size == map.st_size)))
        unlink(path);
    free(path);
}

/* Nothing else would, and perf would give their names to the next process with that pid. */
static void remove_our_maps(const struct copier *copier, uint32_t chosen)
{
    const struct processes *processes = &copier->scan.processes;
    ARRAY_FOR_EACH(process, &processes->list) {
        const struct runtime *runtime =
            runtime_of_process(processes, runtime_holder(processes, process));
        if (runtime->name && chosen >> (runtime - runtimes) & 1)
            remove_original(copier->workspace, process->pid);
    }
}

/* Whatever is wrong with the recording, the injection that follows will say. */
void gather_perf_maps(const struct workspace *workspace, const struct record_request *request)
{
    struct copier copier = {.workspace = workspace};
    struct warnings warnings = {0};
    struct error error;
    if (scan_open(&copier.scan, &(struct scan_options){.path = workspace->recording}, &warnings,
                  &error)) {
        perf_maps_search(&copier.scan, &(struct source_options){0}, copy_in, &copier);
        remove_our_maps(&copier, runtimes_with_our_maps(request));
    }
    scan_close(&copier.scan);
    warnings_free(&warnings);
}
