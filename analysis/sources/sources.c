#include "analysis/sources/sources.h"

#include "analysis/dump_name.h"
#include "analysis/sources/clock_estimate.h"
#include "analysis/sources/dump_match.h"
#include "analysis/sources/dump_search.h"
#include "analysis/sources/perf_map.h"
#include "analysis/warning_kinds.h"

const char *const source_state_names[] = {
    [SOURCE_MISSING] = "missing", [SOURCE_REFUSED] = "refused", [SOURCE_STALE] = "stale",
    [SOURCE_USED] = "used",       [SOURCE_SHARED] = "shared",   [SOURCE_PERF_MAP] = "perf map",
};

/* A child that shows the marker of the process it was forked from has no dump of its own. */
static const uint64_t *inherited_source(const struct number_map *claims, const struct scan *scan,
                                        uint32_t process, uint32_t file)
{
    const uint64_t *claim = NULL;
    for (; !claim && process != NO_INDEX; process = scan->processes.list.items[process].parent)
        claim = number_map_find(claims, process, file);
    return claim;
}

static void add_marked_sources(struct sources *sources, struct scan *scan)
{
    struct number_map claims = {0};
    ARRAY_FOR_EACH(marker, &scan->markers) {
        uint32_t process = processes_find(&scan->processes, marker->pid, marker->time);
        const uint64_t *claim = inherited_source(&claims, scan, process, marker->file);
        if (claim) {
            marker->source = (uint32_t)*claim;
            continue;
        }
        const struct mapped_file *file = &scan->processes.files.list.items[marker->file];
        marker->source = (uint32_t)sources->list.count;
        *number_map_at(&claims, process, marker->file) = marker->source;
        *ARRAY_PUSH(&sources->list) = (struct source){.process = process,
                                                      .path = file->path,
                                                      .inode = file->identity.inode,
                                                      .marker_time = marker->time};
    }
    number_map_free(&claims);
}

static bool is_named_after_its_process(const struct scan *scan, const struct marker *marker)
{
    struct dump_name name;
    return dump_name_parse(scan->processes.files.list.items[marker->file].path, &name) &&
           name.pid == marker->pid;
}

/* Forks from before the recording show only as one marker in several processes. */
static void join_earlier_forks(struct sources *sources, const struct scan *scan)
{
    struct number_map owners = {0};
    ARRAY_FOR_EACH(marker, &scan->markers) {
        if (marker->time && scan->has_times)
            continue;
        uint64_t *owner = number_map_at(&owners, marker->file, marker->address);
        if (!*owner || is_named_after_its_process(scan, marker))
            *owner = marker->source + UINT64_C(1);
    }
    /* An owner stays one, so that sharing forms no chain and no ring. */
    bool *is_owner = memory_zeroed(sources->list.count, sizeof(bool));
    ARRAY_FOR_EACH(marker, &scan->markers) {
        struct source *source = &sources->list.items[marker->source];
        const uint64_t *owner = number_map_find(&owners, marker->file, marker->address);
        if (!owner || !source->inode || scan->processes.list.items[source->process].birth ||
            is_owner[marker->source])
            continue;
        const struct source *root = source_owner(sources, &sources->list.items[*owner - 1]);
        if (root == source)
            continue;
        source->state = SOURCE_SHARED;
        source->owner = (uint32_t)(root - sources->list.items);
        is_owner[source->owner] = true;
    }
    free(is_owner);
    number_map_free(&owners);
}

/* A pid may have named several processes: a launcher's shell, say, and then the runtime. */
static uint32_t likeliest_process(const struct processes *processes, uint32_t pid)
{
    uint32_t last = processes_find(processes, pid, END_OF_TIME);
    for (uint32_t index = last; index != NO_INDEX;) {
        const struct process *process = &processes->list.items[index];
        for (size_t i = 0; i < process->mapping_count; i++) {
            const struct mapping *mapping = &processes->mappings.items[process->first_mapping + i];
            if (mapping->protection & PERFDATA_PROT_EXEC && memory_is_generated(mapping->kind))
                return index;
        }
        index = process->birth ? processes_find(processes, pid, process->birth - 1) : NO_INDEX;
    }
    return last;
}

static void add_given_source(struct sources *sources, const struct scan *scan,
                             const struct given_dump *given, struct warnings *warnings)
{
    struct source source = {.process = likeliest_process(&scan->processes, given->pid),
                            .is_given = true,
                            .path = given->path};
    if (source.process == NO_INDEX) {
        warnings_add(warnings, &warning_dump_refused, given->path, NO_OFFSET,
                     "the recording has no process %u; 'perf script -F pid,comm' lists them",
                     (unsigned)given->pid);
        return;
    }
    /* If the process has a single marker, this is its dump. */
    struct source *marked = NULL;
    size_t markers = 0;
    ARRAY_FOR_EACH(other, &sources->list) {
        if (other->process == source.process && !other->is_given) {
            marked = other;
            markers++;
        }
    }
    if (markers == 1 && marked->state == SOURCE_MISSING) {
        source.marker_time = marked->marker_time;
        *marked = source;
    } else {
        *ARRAY_PUSH(&sources->list) = source;
    }
}

static void warn_of_clock(const struct source *source, const struct scan *scan,
                          struct warnings *warnings)
{
    const char *path = source->dump->path;
    bool says_ticks = dump_counts_ticks(source->dump);
    const char *cause = says_ticks ? "it counts CPU ticks, and the recording has no conversion"
                                   : "the recording was made without -k mono";
    if (source->clock.contradicted)
        cause = "the runtime logs another clock than its header says";
    if (source->clock.kind == CLOCK_KIND_ESTIMATED)
        warnings_add(warnings, &warning_clock_estimated, path, NO_OFFSET, "the clocks differ: %s",
                     cause);
    if (source->clock.kind == CLOCK_KIND_NONE)
        warnings_add(warnings, &warning_no_times, scan->has_times ? path : scan->recording.name,
                     NO_OFFSET, "its records carry no times");
    if (source->clock.flag_lies)
        warnings_add(warnings, &warning_clock_flag_wrong, path,
                     offsetof(struct jitdump_header, flags), "the header says that times are %s",
                     says_ticks ? "counter ticks" : "nanoseconds");
}

static void warn_of_source(const struct source *source, const struct dump_search *search,
                           const struct scan *scan, struct warnings *warnings)
{
    const struct process *process = &scan->processes.list.items[source->process];
    if (source->state == SOURCE_USED) {
        warnings_merge(warnings, &source->dump->warnings);
        warn_of_clock(source, scan, warnings);
    } else if (source->state == SOURCE_MISSING) {
        const char *limit = source->is_given ? NULL : dump_search_limit_met(search);
        warnings_add(warnings, &warning_dump_missing, source->path, NO_OFFSET,
                     "the dump of process %u (%s) was not found%s%s", (unsigned)process->pid,
                     process->command, limit ? " within the search's limit of " : "",
                     limit ? limit : "");
    } else if (source->state != SOURCE_SHARED) {
        warnings_add(
            warnings, source->state == SOURCE_STALE ? &warning_dump_stale : &warning_dump_refused,
            NULL, NO_OFFSET, "%s (for process %u)", source->refusal, (unsigned)process->pid);
    }
}

bool sources_find(struct sources *sources, struct scan *scan, const struct source_options *options,
                  struct warnings *warnings, struct error *error)
{
    add_marked_sources(sources, scan);
    join_earlier_forks(sources, scan);
    ARRAY_FOR_EACH(given, &options->given)
        add_given_source(sources, scan, given, warnings);
    if (!dumps_match(sources, scan, error) || !clocks_estimate(sources, scan, error))
        return false;
    dump_search_close_unused(sources->search);
    ARRAY_FOR_EACH(source, &sources->list)
        warn_of_source(source, sources->search, scan, warnings);
    return true;
}

void sources_free(struct sources *sources)
{
    ARRAY_FOR_EACH(source, &sources->list) {
        free(source->refusal);
        if (source->state == SOURCE_PERF_MAP)
            perf_map_close((struct dump *)source->dump);
    }
    ARRAY_FOR_EACH(fault, &sources->map_faults)
        free(fault->message);
    free(sources->map_faults.items);
    free(sources->list.items);
    source_maps_destroy(sources->maps);
    dump_search_destroy(sources->search);
}
