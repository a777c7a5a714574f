#include "analysis/sources/perf_map_search.h"

#include <inttypes.h>
#include <unistd.h>

#include "analysis/sources/live_process.h"
#include "analysis/sources/run_dates.h"
#include "base/files/file.h"

#define RUNTIMES_DIRECTORY "/tmp"
#define COARSE_SLACK (FILE_TIME_SLACK * SECOND)
/* The kernel stamps files from a clock that lags by a tick. */
#define FINE_SLACK (50 * MILLISECOND)

/* Times here are nanoseconds since 1970. */
struct search {
    const struct scan *scan;
    const struct source_options *options;
    char *beside;
    uint64_t written; /* when the recording was */
    uint64_t origin;  /* about when its clock began, or 0 */
    void (*visit)(void *context, const struct found_map *map);
    void *context;

    /* Of the process at hand: */
    uint32_t index;
    const struct process *process;
    struct live_process live;
    bool is_live;
    struct error refusal; /* the first */
};

/* No later than the process began; 0 if that is unknown. */
static uint64_t earliest_write(const struct search *search, const struct stat *file)
{
    uint64_t birth = search->process->birth;
    uint64_t exact = birth ? recorded_wall_time(&search->scan->recording, birth) : 0;
    if (exact)
        return saturating_subtract(exact, file->st_mtim.tv_nsec ? FINE_SLACK : COARSE_SLACK);
    if (!birth && search->is_live)
        return saturating_subtract(search->live.start, COARSE_SLACK);
    return birth && search->origin ? search->origin + birth - COARSE_SLACK : 0;
}

/* No earlier than the process ended; UINT64_MAX if that is unknown. */
static uint64_t latest_write(const struct search *search)
{
    const struct process *process = search->process;
    if (process->exit == UINT64_MAX && process->end == UINT64_MAX)
        return search->live.pid && search->live.start > search->written + COARSE_SLACK
                   ? search->live.start
                   : UINT64_MAX;
    /* Other threads may outlive the main one. */
    uint64_t end = recorded_wall_time(&search->scan->recording,
                                      min_u64(process->end, search->scan->last_time));
    return (end ? min_u64(end, search->written) : search->written) + COARSE_SLACK;
}

/* A recording does not say whose a process was, so only one that still runs can vouch for a map. */
static bool has_its_owner(const struct search *search, const struct stat *file)
{
    return geteuid() == 0 && file->st_nlink == 1 && search->is_live &&
           file->st_uid == search->live.user;
}

/*
 * Nothing removes a map, and the next process with that pid writes over it. A copy may be of any
 * later time, so only a file that is `in_place`, where runtimes write, can be too new.
 */
static bool open_map(const struct search *search, const char *path, bool in_place, unsigned flags,
                     struct input *input, struct error *error)
{
    unsigned any_owner = search->options->dump.input_flags & INPUT_ANY_OWNER;
    if (!input_open(input, path, any_owner | flags, error)) {
        struct error ignored;
        if (!in_place || !input_open(input, path, INPUT_ANY_OWNER | INPUT_NO_LINK, &ignored))
            return false;
        if (!has_its_owner(search, &input->status)) {
            input_close(input);
            return false;
        }
    }
    uint64_t written = date_of(input->status.st_mtim);
    bool is_older = written < earliest_write(search, &input->status);
    if (!is_older && (!in_place || written <= latest_write(search)))
        return true;
    input_close(input);
    return FAIL(error, path, NO_OFFSET, "%s",
                is_older ? "is older than the recorded process"
                         : "was written after the recorded process had ended");
}

static bool try_in(struct search *search, const char *directory, uint32_t pid, bool in_place,
                   unsigned flags)
{
    char *path = string_format("%s/perf-%" PRIu32 ".map", directory, pid);
    struct stat status;
    struct input input;
    struct error error;
    bool exists = stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size);
    bool fits = exists && open_map(search, path, in_place, flags, &input, &error);
    if (fits) {
        search->visit(search->context, &(struct found_map){search->index, path, &input, NULL});
        input_close(&input);
    } else if (exists && !*search->refusal.message) {
        search->refusal = error;
    }
    free(path);
    return fits;
}

static bool is_runtimes_directory(const char *path)
{
    struct stat a;
    struct stat b;
    return !stat(path, &a) && !stat(RUNTIMES_DIRECTORY, &b) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool try_in_container(struct search *search)
{
    char *directory =
        string_format("/proc/%" PRIu32 "/root" RUNTIMES_DIRECTORY, search->process->pid);
    bool is_elsewhere =
        search->live.inner_pid != search->process->pid || !is_runtimes_directory(directory);
    bool found =
        is_elsewhere && try_in(search, directory, search->live.inner_pid, true, INPUT_NO_LINK);
    free(directory);
    return found;
}

static bool find_map(struct search *search)
{
    const struct process *process = search->process;
    ARRAY_FOR_EACH(directory, &search->options->directories)
        if (try_in(search, *directory, process->pid, false, INPUT_OWN_LINK))
            return true;
    if (search->beside && try_in(search, search->beside, process->pid, false, INPUT_OWN_LINK))
        return true;
    search->live = recorded_under_this_kernel(&search->scan->recording)
                       ? live_process_read(process->pid)
                       : (struct live_process){0};
    search->is_live = search->live.pid && process->exit == UINT64_MAX &&
                      process->end == UINT64_MAX && search->live.start <= search->written;
    return (search->is_live && try_in_container(search)) ||
           try_in(search, RUNTIMES_DIRECTORY, process->pid, true, INPUT_OWN_LINK);
}

struct need {
    bool has_generated_code;
    bool has_kept_names; /* an injection has put its map's entries into images */
};

static struct need *list_needs(const struct processes *processes)
{
    struct need *needs = memory_zeroed(processes->list.count + 1, sizeof *needs);
    ARRAY_FOR_EACH(mapping, &processes->mappings) {
        struct need *need = &needs[mapping->process];
        need->has_generated_code |= mapping_holds_generated_code(processes, mapping);
        need->has_kept_names |= mapping_shows_map_entry(processes, mapping);
    }
    for (size_t i = 0; i < processes->list.count; i++)
        if (processes->list.items[i].parent != NO_INDEX)
            needs[i].has_generated_code |=
                needs[processes->list.items[i].parent].has_generated_code;
    return needs;
}

void perf_maps_search(const struct scan *scan, const struct source_options *options,
                      void (*visit)(void *context, const struct found_map *map), void *context)
{
    struct search search = {.scan = scan,
                            .options = options,
                            .beside = recording_home(&scan->recording),
                            .visit = visit,
                            .context = context};
    struct run_dates dates = run_dates_of(scan);
    search.written = dates.written;
    search.origin = dates.boot ? min_u64(dates.boot, dates.written - scan->last_time) : 0;
    if (is_runtimes_directory(search.beside)) {
        free(search.beside);
        search.beside = NULL;
    }
    struct need *needs = list_needs(&scan->processes);
    /* Of the processes that had one pid, the last that could have written the map did. */
    struct number_map taken = {0};
    for (search.index = (uint32_t)scan->processes.list.count; search.index--;) {
        search.process = &scan->processes.list.items[search.index];
        if (!needs[search.index].has_generated_code)
            continue;
        uint64_t *is_taken = number_map_at(&taken, search.process->pid, 0);
        *search.refusal.message = 0;
        if (needs[search.index].has_kept_names || (!*is_taken && find_map(&search))) {
            *is_taken = true;
            continue;
        }
        if (*is_taken)
            error_describe(&search.refusal, NULL, NO_OFFSET,
                           "perf-%" PRIu32 ".map is that of a later process with this pid",
                           search.process->pid);
        if (*search.refusal.message)
            visit(context,
                  &(struct found_map){.process = search.index, .refusal = search.refusal.message});
    }
    number_map_free(&taken);
    free(needs);
    free(search.beside);
}
