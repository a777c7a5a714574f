#include "native/keeping.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "analysis/dump_name.h"
#include "analysis/first_reach.h"
#include "base/files/file.h"
#include "base/text.h"
#include "native/build_id_cache.h"
#include "native/native_file.h"
#include "native/own_build_id.h"

/* A smaller file is copied in less time than it takes to find out whether a sample reaches it. */
#define LARGE_FILE (16u << 20)

struct file_state {
    struct build_id id; /* of the file that is there now, if that may be the mapped one */
    uint64_t changed;   /* when it was last written or, if it is gone, when it may have gone */
    uint64_t first_mapped;
    bool is_gone;
    bool is_reached;
    bool may_wait; /* for a recording that reaches it, before it is copied */
};

struct keeping {
    struct scan scan;
    bool times_are_exact;
    uint32_t launcher; /* a process */
    int64_t boot;      /* the time of day at which the recording's clock began */
    int64_t now;
    struct file_state *files; /* by mapped file, as is the next */
    bool *needs_reach;
    uint64_t *first_reach; /* by mapping */
};

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)time.tv_sec * (int64_t)SECOND + time.tv_nsec;
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return nanoseconds(time);
}

/* A time in the future comes from another machine's clock, and says nothing. */
static uint64_t recording_time(const struct keeping *keeping, struct timespec file_time)
{
    if (file_time.tv_sec < 0 || file_time.tv_sec > keeping->now / (int64_t)SECOND)
        return 0;
    int64_t time = nanoseconds(file_time);
    return time > keeping->now || time < keeping->boot ? 0 : (uint64_t)(time - keeping->boot);
}

/* When the path, or else the nearest directory that leads to it, last changed. */
static uint64_t time_of_removal(const struct keeping *keeping, const char *path)
{
    char *place = string_copy(path);
    struct stat status = {0};
    while (lstat(place, &status) && strcmp(place, "/") != 0) {
        char *parent = path_directory(place);
        free(place);
        place = parent;
    }
    free(place);
    return recording_time(keeping, status.st_ctim);
}

static bool is_cached(const struct build_id *id)
{
    char *path = build_id_cache_path(id, "elf");
    bool cached = access(path, F_OK) == 0;
    free(path);
    return cached;
}

/* For a file that was deleted before the recording, only a reader of the process can list one. */
static struct build_id id_of_deleted(const struct recording *recording, const char *path)
{
    struct cursor table = recording_feature(recording, PERFDATA_FEATURE_BUILD_ID);
    const char *listed;
    for (struct build_id id;
         text_ends_with(path, " (deleted)") && build_id_next_recorded(&table, &listed, &id);)
        if (strcmp(listed, path) == 0)
            return id;
    return (struct build_id){0};
}

static void examine(struct keeping *keeping, size_t index)
{
    const struct mapped_file *mapped = &keeping->scan.processes.files.list.items[index];
    const struct file_identity *identity = &mapped->identity;
    struct file_state *state = &keeping->files[index];
    bool is_vdso = strcmp(mapped->path, VDSO_PATH) == 0;
    struct dump_name name;
    if (mapped->kind != MEMORY_FILE || (*mapped->path != '/' && !is_vdso) ||
        state->first_mapped == END_OF_TIME || dump_name_parse(mapped->path, &name))
        return;
    struct stat status;
    struct native_file file;
    if (!is_vdso &&
        (stat(mapped->path, &status) || (identity->inode && identity->inode != status.st_ino))) {
        state->is_gone = true;
        state->id = id_of_deleted(&keeping->scan.recording, mapped->path);
        state->changed = state->id.size ? 0 : time_of_removal(keeping, mapped->path);
    } else if (native_file_open(&file, mapped->path)) {
        struct build_id recorded = build_id_from(identity->build_id, identity->build_id_size);
        if (!recorded.size || build_id_equal(&recorded, &file.id))
            state->id = file.id;
        if (!recorded.size && !is_vdso)
            state->changed = recording_time(keeping, file.input.status.st_mtim);
        state->may_wait = file.input.size >= LARGE_FILE && !is_cached(&file.id);
        keeping->needs_reach[index] =
            state->may_wait || (!keeping->times_are_exact && state->changed > state->first_mapped);
        native_file_close(&file);
    }
}

/* Our own child until its exec, which perf found running. NO_INDEX if there was none. */
static uint32_t find_launcher(const struct processes *processes)
{
    char *own_path = realpath("/proc/self/exe", NULL);
    uint32_t launcher = NO_INDEX;
    ARRAY_FOR_EACH(mapping, &processes->mappings) {
        const struct process *process = &processes->list.items[mapping->process];
        if (own_path && !process->birth && process->end != UINT64_MAX &&
            strcmp(mapping_file(processes, mapping)->path, own_path) == 0)
            launcher = (uint32_t)mapping->process;
    }
    free(own_path);
    return launcher;
}

static bool examine_all(struct keeping *keeping, struct error *error)
{
    const struct processes *processes = &keeping->scan.processes;
    size_t count = processes->files.list.count;
    keeping->launcher = keeping->times_are_exact ? find_launcher(processes) : NO_INDEX;
    keeping->files = memory_zeroed(count + 1, sizeof *keeping->files);
    keeping->needs_reach = memory_zeroed(count + 1, sizeof(bool));
    keeping->first_reach = memory_zeroed(processes->mappings.count + 1, sizeof(uint64_t));
    for (size_t i = 0; i < count; i++)
        keeping->files[i].first_mapped = END_OF_TIME;
    ARRAY_FOR_EACH(mapping, &processes->mappings) {
        uint64_t *first = &keeping->files[mapping->file].first_mapped;
        if (mapping->protection & PERFDATA_PROT_EXEC && mapping->process != keeping->launcher)
            *first = min_u64(*first, mapping->span.time);
    }
    for (size_t i = 0; i < count; i++)
        examine(keeping, i);
    if (!first_reach_find(&keeping->scan, keeping->needs_reach, keeping->first_reach, error))
        return false;
    for (size_t i = 0; i < processes->mappings.count; i++)
        keeping->files[processes->mappings.items[i].file].is_reached |=
            keeping->first_reach[i] != NEVER_REACHED;
    return true;
}

static bool copy_all(struct keeping *keeping, struct error *error)
{
    const struct mapped_files *mapped = &keeping->scan.processes.files;
    bool has_cache = build_id_cache_is_on();
    bool ok = true;
    for (size_t i = 0; i < mapped->list.count; i++) {
        struct file_state *state = &keeping->files[i];
        struct native_file file;
        bool is_kept = false;
        if (has_cache && state->id.size && (!state->may_wait || state->is_reached) &&
            native_file_open(&file, mapped->list.items[i].path)) {
            is_kept = native_file_keep(&file, error);
            ok &= is_kept;
            native_file_close(&file);
        }
        /* No file but the copy would have that id. */
        if (!is_kept && build_id_is_own(&state->id))
            state->id.size = 0;
    }
    return ok;
}

/* What the record of this mapping should say. No id leaves it as it is. */
static struct build_id id_for(const struct keeping *keeping, const struct mapping *mapping)
{
    const struct processes *processes = &keeping->scan.processes;
    const struct file_state *state = &keeping->files[mapping->file];
    const struct mapped_file *file = mapping_file(processes, mapping);
    /* Shared memory is known by its inode, and a 32-bit process has another vDSO than ours. */
    if (file->identity.build_id_size || !(mapping->flags & PERFDATA_MAP_PRIVATE) ||
        (*file->path != '/' && sizeof(void *) > sizeof(uint32_t) &&
         mapping->span.start <= UINT32_MAX))
        return (struct build_id){0};
    /* The sampler dates a mapping back to when it last looked, perhaps before the file was made. */
    uint64_t mapped = keeping->times_are_exact || state->is_gone
                          ? mapping->span.time
                          : keeping->first_reach[mapping - processes->mappings.items];
    return max_u64(mapped, keeping->scan.first_time) < state->changed ? own_build_id_for_lost()
                                                                      : state->id;
}

/* The id takes the place of the device and inode, as with `perf record --buildid-mmap`. */
static bool write_id(int fd, uint64_t offset, const struct record *record,
                     const struct build_id *id)
{
    struct perfdata_mmap2 head;
    memcpy(&head, record->bytes, sizeof head);
    head.header.misc |= PERFDATA_MISC_MMAP_BUILD_ID;
    uint8_t *identity = (uint8_t *)&head + offsetof(struct perfdata_mmap2, major);
    head.major = 0;
    *identity = (uint8_t)min_u64(id->size, PERFDATA_BUILD_ID_SIZE);
    memcpy(identity + sizeof head.major, id->bytes, PERFDATA_BUILD_ID_SIZE);
    return file_write_at(fd, &head, sizeof head, offset);
}

/*
 * perf forgets no mapping at an exec, and takes a file to start at its lowest one. So the
 * launcher's C library would often break the unwinding of the command's, unless it has another
 * name.
 */
static bool rename_mapping(int fd, uint64_t offset)
{
    static const char name[] = "[setup]"; /* a path is padded to at least this size */
    return file_write_at(fd, name, sizeof name, offset + sizeof(struct perfdata_mmap2));
}

static const struct mapping *mapping_of(const struct scan *scan, const struct record *record)
{
    struct mmap_event event;
    struct sample trailer;
    if (record->type != PERFDATA_MMAP2 || !mmap_event_parse(record, &event) ||
        !sample_parse_trailer(&scan->recording, record, &trailer))
        return NULL;
    const struct processes *processes = &scan->processes;
    uint32_t process = processes_find(processes, event.pid, trailer.time);
    const struct mapping *mapping =
        process == NO_INDEX
            ? NULL
            : processes_mapping_at(processes, process, event.start, trailer.time, NULL);
    return mapping && strcmp(mapping_file(processes, mapping)->path, event.path) == 0 ? mapping
                                                                                      : NULL;
}

/* Compressed records cannot be changed in place. perf's table of build-ids serves for them. */
static bool write_ids(const struct keeping *keeping, struct error *error)
{
    const struct recording *recording = &keeping->scan.recording;
    const struct recording_part *part = recording->parts.items;
    if (recording->parts.count != 1 || part->expanded || recording->is_directory)
        return true;
    int fd = open(recording->name, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return FAIL_SYSTEM(error, recording->name, "open");
    bool ok = true;
    struct walk walk = walk_begin(recording, 0, recording->end, error);
    for (struct record record; ok && walk_next(&walk, &record);) {
        const struct mapping *mapping = mapping_of(&keeping->scan, &record);
        if (!mapping)
            continue;
        uint64_t offset = part->offset + record.position;
        struct build_id id = id_for(keeping, mapping);
        if (mapping->process == keeping->launcher && mapping->kind == MEMORY_FILE)
            ok = rename_mapping(fd, offset);
        else if (id.size)
            ok = write_id(fd, offset, &record, &id);
        if (!ok)
            error_describe_system(error, recording->name, "write");
    }
    close(fd);
    return walk_end(&walk) && ok;
}

bool keep_native_files(const char *recording, bool times_are_exact, struct error *error)
{
    struct keeping keeping = {.times_are_exact = times_are_exact,
                              .now = read_clock(CLOCK_REALTIME)};
    keeping.boot = keeping.now - read_clock(CLOCK_MONOTONIC);
    /* The injection that follows reports what is wrong with the recording itself. */
    struct warnings ignored = {0};
    bool ok = true;
    if (scan_open(&keeping.scan, &(struct scan_options){.path = recording}, &ignored, error) &&
        examine_all(&keeping, error)) {
        ok = copy_all(&keeping, error);
        ok &= write_ids(&keeping, error);
    }
    free(keeping.files);
    free(keeping.needs_reach);
    free(keeping.first_reach);
    scan_close(&keeping.scan);
    warnings_free(&ignored);
    return ok;
}
