#include "record/raw/unmappings.h"

#include <dirent.h>
#include <unistd.h>

#include "agents/collector/settings.h"
#include "base/files/whole_file.h"
#include "base/sort.h"
#include "base/text.h"
#include "record/raw/replacement.h"

#define LARGEST_NOTE (256u << 20)
#define LOSS "says that the command reused memory for code, and had no room to say where"

struct unmapping {
    struct span span;
    uint32_t pid;
};

typedef ARRAY(struct reused_memory) reuses;
typedef ARRAY(struct unmapping) unmappings;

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

/* A file that is mapped again has another inode. The sampler may have missed the memory altogether.
 */
static void place(const struct scan *scan, const struct reused_memory *reuse,
                  const uint64_t *first_markers, unmappings *list)
{
    const struct processes *processes = &scan->processes;
    uint32_t process = processes_find(processes, (uint32_t)reuse->pid, reuse->executable);
    if (process == NO_INDEX || reuse->executable > scan->last_time)
        return;
    uint64_t time = time_in(&processes->list.items[process], reuse, first_markers[process]);
    for (uint64_t address = reuse->start; address < reuse->end;) {
        struct span_bounds bounds = SPAN_UNBOUNDED;
        const struct mapping *mapping =
            processes_mapping_at(processes, process, address, time, &bounds);
        uint64_t end = min_u64(bounds.end, reuse->end);
        if (!mapping || mapping->kind == MEMORY_ANONYMOUS)
            *ARRAY_PUSH(list) = (struct unmapping){{address, end, time}, (uint32_t)reuse->pid};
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
    ARRAY_FOR_EACH(reuse, found)
        place(scan, reuse, first_markers, list);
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

bool unmappings_add(const struct workspace *workspace, struct error *error)
{
    reuses found = {0};
    bool ok = take_notes(workspace, &found, error);
    ok &= !found.count || add_to_recording(workspace->recording, &found, error);
    free(found.items);
    return ok;
}
