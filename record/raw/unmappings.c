#include "record/raw/unmappings.h"

#include <dirent.h>
#include <unistd.h>

#include "agents/collector/settings.h"
#include "analysis/dump_name.h"
#include "base/files/whole_file.h"
#include "base/search.h"
#include "base/sort.h"
#include "base/text.h"
#include "record/raw/replacement.h"

#define LARGEST_NOTE (256u << 20)
#define MOST_REPORTS_BETWEEN 4096u /* by other processes, while one was on its way to its note */
#define LOSS "says that the command reused memory for code, and had no room to say where"

struct unmapping {
    struct span span;
    uint32_t pid;
};

typedef ARRAY(struct reused_memory) reuses;
typedef ARRAY(struct unmapping) unmappings;
typedef ARRAY(struct keyed) mapping_times;

/* An entry of the table stays zero if its process was killed. */
static void take_entries(const char *entries, size_t size, reuses *found)
{
    struct reused_memory entry;
    for (size_t at = 0; size - at >= sizeof entry; at += sizeof entry) {
        memcpy(&entry, entries + at, sizeof entry);
        if (entry.start < entry.end)
            *ARRAY_PUSH(found) = entry;
    }
}

static bool take_note(const char *path, bool is_table, reuses *found, struct error *error)
{
    struct stat status;
    /* One that got no room holds nothing, and what went missing is told in another way. */
    if (lstat(path, &status) == 0 && !status.st_size)
        return true;
    struct whole_file note;
    if (!whole_file_read(&note, path, INPUT_NO_LINK, LARGEST_NOTE, error))
        return false;
    size_t start = is_table ? offsetof(struct reuse_table, entries) : 0;
    uint64_t lost = 0;
    if (note.size > start) {
        take_entries(note.text + start, note.size - start, found);
        if (is_table)
            memcpy(&lost, note.text + offsetof(struct reuse_table, lost), sizeof lost);
    }
    free(note.text);
    return !lost || FAIL(error, path, NO_OFFSET, LOSS);
}

static bool take_notes(const struct workspace *workspace, reuses *found, struct error *error)
{
    DIR *folder = opendir(workspace->directory.path);
    bool ok = true;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        bool is_table = text_starts_with(entry->d_name, NOTE_REUSE_TABLE);
        bool is_loss = strcmp(entry->d_name, NOTE_REUSE_LOST) == 0;
        if (!is_table && !is_loss && !text_starts_with(entry->d_name, NOTE_REUSED_MEMORY))
            continue;
        char *path = string_format("%s/%s", workspace->directory.path, entry->d_name);
        ok &=
            is_loss ? FAIL(error, path, NO_OFFSET, LOSS) : take_note(path, is_table, found, error);
        unlink(path);
        free(path);
    }
    if (folder)
        closedir(folder);
    return ok;
}

/*
 * A child may repeat its parent's code in a dump of its own, as of the fork. What the parent had
 * unmapped must end after that, and before the child can have logged anything new.
 */
static uint64_t time_in(const struct process *process, const struct reused_memory *reuse,
                        uint64_t first_marker)
{
    if (reuse->unmapped > process->birth)
        return reuse->unmapped;
    return max_u64(process->birth + 1,
                   min_u64(first_marker, saturating_subtract(reuse->executable, 1)));
}

static bool has_pid_namespaces(const struct scan *scan)
{
    ARRAY_FOR_EACH(marker, &scan->markers) {
        struct dump_name name;
        if (dump_name_parse(scan->processes.files.list.items[marker->file].path, &name) &&
            name.pid != marker->pid)
            return true;
    }
    return false;
}

static bool is_report_of(const struct mapping *mapping, const struct reused_memory *reuse)
{
    return mapping && mapping->span.time >= reuse->unmapped &&
           mapping->span.start <= reuse->start && reuse->start < mapping->span.end;
}

/* In a namespace, the note's pid is not the recording's. The kernel had just reported the memory.
 */
static uint32_t find_reuser(const struct processes *processes, const mapping_times *by_time,
                            const struct reused_memory *reuse)
{
    uint32_t named = processes_find(processes, (uint32_t)reuse->pid, reuse->executable);
    if (named != NO_INDEX &&
        is_report_of(processes_mapping_at(processes, named, reuse->start, reuse->executable, NULL),
                     reuse))
        return named;
    size_t count = COUNT_PASSING(by_time->count, i, by_time->items[i].key <= reuse->executable);
    for (size_t back = 1; back <= min_u64(count, MOST_REPORTS_BETWEEN); back++) {
        const struct mapping *mapping =
            &processes->mappings.items[by_time->items[count - back].value];
        if (is_report_of(mapping, reuse))
            return (uint32_t)mapping->process;
    }
    return named;
}

/* Whether names end in the memory at `address`. The sampler may have missed it, or seen it late. */
static bool loses_names(const struct processes *processes, uint32_t process,
                        const struct reused_memory *reuse, uint64_t address, uint64_t time,
                        struct span_bounds *bounds)
{
    const struct mapping *mapping = processes_mapping_at(processes, process, address, time, bounds);
    if (reuse->end != REUSED_EVERYWHERE) /* a file that is mapped again has another inode */
        return !mapping || mapping->kind == MEMORY_ANONYMOUS;
    if (!mapping)
        mapping = processes_mapping_at(processes, process, address, END_OF_TIME, bounds);
    return mapping_holds_generated_code(processes, mapping);
}

static void place(const struct scan *scan, uint32_t process, const struct reused_memory *reuse,
                  const uint64_t *first_markers, unmappings *list)
{
    const struct processes *processes = &scan->processes;
    if (process == NO_INDEX || reuse->executable > scan->last_time)
        return;
    uint64_t time = time_in(&processes->list.items[process], reuse, first_markers[process]);
    uint64_t start = reuse->end == REUSED_EVERYWHERE ? 0 : reuse->start;
    for (uint64_t address = start; address < reuse->end;) {
        struct span_bounds bounds = SPAN_UNBOUNDED;
        bool loses = loses_names(processes, process, reuse, address, time, &bounds);
        uint64_t end = min_u64(bounds.end, reuse->end);
        if (loses)
            *ARRAY_PUSH(list) =
                (struct unmapping){{address, end, time}, processes->list.items[process].pid};
        address = end;
    }
}

static void place_all(const struct scan *scan, const reuses *found, unmappings *list)
{
    /* Their times by process, or 0. */
    uint64_t *first_markers = memory_zeroed(scan->processes.list.count, sizeof *first_markers);
    ARRAY_FOR_EACH(marker, &scan->markers) {
        uint64_t *first =
            &first_markers[processes_find(&scan->processes, marker->pid, marker->time)];
        *first = *first ? min_u64(*first, marker->time) : marker->time;
    }
    mapping_times by_time = {0};
    size_t wanted = has_pid_namespaces(scan) ? scan->processes.mappings.count : 0;
    for (size_t i = 0; i < wanted; i++)
        *ARRAY_PUSH(&by_time) = (struct keyed){scan->processes.mappings.items[i].span.time, i};
    sort_keyed(by_time.items, by_time.count);
    ARRAY_FOR_EACH(reuse, found)
        place(scan, find_reuser(&scan->processes, &by_time, reuse), reuse, first_markers, list);
    free(by_time.items);
    free(first_markers);
    ARRAY_SORT_BY(list, span.time);
}

/* Other memory ends the names. The sampler may not have seen the new memory come, so it follows. */
static void insert(struct rewriter *rewriter, const struct scan *scan, const void *context)
{
    const unmappings *list = context;
    struct buffer records = {.swap = scan->recording.swap};
    ARRAY_FOR_EACH(one, list) {
        struct mmap_event event = {.pid = one->pid,
                                   .tid = one->pid,
                                   .start = one->span.start,
                                   .size = one->span.end - one->span.start,
                                   .protection = PERFDATA_PROT_READ | PERFDATA_PROT_EXEC,
                                   .flags = PERFDATA_MAP_PRIVATE,
                                   .path = PERFDATA_UNMAPPED};
        mmap_event_append(&scan->recording, &records, &event, one->span.time);
        event.path = "//anon";
        event.file_offset = event.start;
        mmap_event_append(&scan->recording, &records, &event, one->span.time + 1);
        rewriter_copy_until(rewriter, scan_position_for(scan, one->span.time));
        rewriter_insert(rewriter, &records);
    }
    free(records.items);
}

static bool add_to_recording(const char *path, const reuses *found, struct error *error)
{
    struct scan scan;
    struct warnings ignored = {0};
    unmappings list = {0};
    bool ok = scan_open(&scan, &(struct scan_options){.path = path}, &ignored, error);
    if (ok && scan.markers.count && scan.has_times)
        place_all(&scan, found, &list);
    struct changes changes = {.insert = insert, .context = &list};
    ok = ok && (!list.count || replace_recording(&scan, path, &changes, error));
    free(list.items);
    scan_close(&scan);
    warnings_free(&ignored);
    return ok;
}

bool unmappings_add(const struct workspace *workspace, struct number_map *silenced,
                    struct error *error)
{
    reuses found = {0};
    bool ok = take_notes(workspace, &found, error);
    ARRAY_FOR_EACH(reuse, &found)
        if (reuse->end == REUSED_EVERYWHERE)
            number_map_at(silenced, reuse->pid, 0);
    ok &= !found.count || add_to_recording(workspace->recording, &found, error);
    free(found.items);
    return ok;
}
