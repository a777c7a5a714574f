#include "libjitsampler/mappings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libjitsampler/records.h"

#define MAX_PATH_LENGTH 4095u /* perf's */

static const char *file_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\')
            name = path + 1;
    return name;
}

static bool is_dump(const char *path)
{
    const char *name = file_name(path);
    if (strncmp(name, "jit-", 4) != 0)
        return false;
    size_t digits = strspn(name + 4, "0123456789");
    return digits && strcmp(name + 4 + digits, ".dump") == 0;
}

/* A marker that came through fork() is the parent's, and a writable view is not a marker. */
static bool is_own_marker(const struct jsmp_mapping *mapping)
{
    return strtoul(file_name(mapping->path) + 4, NULL, 10) == jsmp_process_id() &&
           (mapping->protection & PERFDATA_PROT_EXEC ||
            !(mapping->protection & PERFDATA_PROT_WRITE));
}

/* To perf, a marker is code too. */
static bool is_code(const struct jsmp_mapping *mapping)
{
    return mapping->protection & PERFDATA_PROT_EXEC || is_dump(mapping->path);
}

static bool make_room(struct jsmp_scan *scan)
{
    if (scan->count < scan->capacity)
        return true;
    size_t capacity = scan->capacity ? 2 * scan->capacity : 32;
    struct jsmp_mapping *items = realloc(scan->items, capacity * sizeof *items);
    if (!items)
        return false;
    scan->items = items;
    scan->capacity = capacity;
    return true;
}

static bool make_room_for_path(struct jsmp_scan *scan)
{
    if (scan->paths_capacity - scan->paths_used > MAX_PATH_LENGTH)
        return true;
    size_t capacity = 2 * (scan->paths_capacity + MAX_PATH_LENGTH);
    char *paths = malloc(capacity);
    if (!paths)
        return false;
    if (scan->paths)
        memcpy(paths, scan->paths, scan->paths_used);
    for (size_t i = 0; i < scan->count; i++)
        scan->items[i].path = paths + (scan->items[i].path - scan->paths);
    free(scan->paths);
    scan->paths = paths;
    scan->paths_capacity = capacity;
    return true;
}

static void collect(void *context, const struct jsmp_mapping *mapping)
{
    struct jsmp_scan *scan = context;
    if (mapping->inode && !mapping->file_offset) {
        scan->last_file = mapping->inode;
        scan->last_file_start = mapping->start;
    }
    size_t length = strlen(mapping->path);
    bool wanted = is_dump(mapping->path) ? is_own_marker(mapping)
                                         : is_code(mapping) || (scan->wants_tables &&
                                                                mapping->inode && !mapping->shared);
    /* The list can change while it is read, and then repeats itself. */
    bool repeated = scan->count && mapping->start < scan->items[scan->count - 1].end;
    if (!wanted || repeated || length > MAX_PATH_LENGTH)
        return;
    if (!make_room(scan) || !make_room_for_path(scan)) {
        scan->incomplete = true;
        return;
    }
    char *path = scan->paths + scan->paths_used;
    scan->paths_used += length + 1;
    scan->items[scan->count] = *mapping;
    bool is_loaded = mapping->inode == scan->last_file && !mapping->shared;
    scan->items[scan->count].file_start = is_loaded ? scan->last_file_start : 0;
    scan->items[scan->count++].path = memcpy(path, mapping->path, length + 1);
}

/* A program's or library's mappings follow each other. */
static void drop_files_without_code(struct jsmp_scan *scan)
{
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < scan->count;) {
        bool has_code = false;
        for (; end < scan->count && scan->items[end].inode == scan->items[first].inode; end++)
            has_code |= is_code(&scan->items[end]);
        for (; first < end; first++)
            if (has_code)
                scan->items[kept++] = scan->items[first];
    }
    scan->count = kept;
}

bool jsmp_mappings_scan(struct jsmp_mappings *mappings, uint64_t now, bool wants_tables)
{
    struct jsmp_scan *scan = &mappings->latest;
    scan->count = scan->paths_used = 0;
    scan->time = now;
    scan->incomplete = false;
    scan->last_file = scan->last_file_start = 0;
    scan->wants_tables = wants_tables;
    if (jsmp_scan_mappings(collect, scan) != 0)
        scan->incomplete = true;
    drop_files_without_code(scan);
    scan->end_time = jsmp_now();
    return !scan->incomplete;
}

/* A file that is deleted or renamed while mapped is still the same file. */
static bool same_content(const struct jsmp_mapping *a, const struct jsmp_mapping *b)
{
    bool same_file = a->inode ? a->inode == b->inode && a->major == b->major && a->minor == b->minor
                              : strcmp(a->path, b->path) == 0;
    return same_file && (!*a->path || a->start - a->file_offset == b->start - b->file_offset);
}

struct overlap {
    bool contained; /* in one mapping with the same content */
    bool same;      /* some of it has the same content */
    bool different;
};

/* Mappings must be asked about in ascending order; `position` remembers how far that has got. */
static struct overlap find_overlap(const struct jsmp_mapping *mapping, const struct jsmp_scan *scan,
                                   size_t *position)
{
    struct overlap overlap = {0};
    while (*position < scan->count && scan->items[*position].end <= mapping->start)
        ++*position;
    for (size_t i = *position; i < scan->count && scan->items[i].start < mapping->end; i++) {
        const struct jsmp_mapping *other = &scan->items[i];
        bool same = same_content(mapping, other);
        overlap.contained |= same && other->start <= mapping->start && other->end >= mapping->end;
        overlap.same |= same;
        overlap.different |= !same && !is_dump(other->path);
    }
    return overlap;
}

/* The id takes the place of the device and inode. By it, perf refuses a file that was rebuilt. */
static void add_build_id(struct perfdata_mmap2 *record, uint64_t file_start)
{
    uint8_t field[sizeof record->major + PERFDATA_BUILD_ID_SIZE] = {0};
    field[0] = (uint8_t)jsmp_read_build_id(file_start, field + sizeof record->major);
    if (!field[0])
        return;
    memcpy((uint8_t *)record + offsetof(struct perfdata_mmap2, major), field, sizeof field);
    record->header.misc |= PERFDATA_MISC_MMAP_BUILD_ID;
}

static void add_mapping(struct jsmp_recording *recording, const struct jsmp_mapping *mapping,
                        uint64_t time)
{
    static const char padding[8];
    const char *path = *mapping->path ? mapping->path : "//anon";
    size_t length = strlen(path);
    size_t padding_size = sizeof padding - length % sizeof padding;
    struct trailer trailer = {recording->process_id, recording->process_id, time};
    bool is_data = mapping->inode && !is_code(mapping);
    struct perfdata_mmap2 record = {
        .header =
            record_header(PERFDATA_MMAP2, sizeof record + length + padding_size + sizeof trailer),
        .pid = trailer.pid,
        .tid = trailer.tid,
        .start = mapping->start,
        .size = mapping->end - mapping->start,
        .file_offset = *mapping->path ? mapping->file_offset : mapping->start,
        .major = mapping->major,
        .minor = mapping->minor,
        .inode = mapping->inode,
        .protection = mapping->protection | (is_data ? 0 : PERFDATA_PROT_EXEC),
        .flags = mapping->shared ? PERFDATA_MAP_SHARED : PERFDATA_MAP_PRIVATE,
    };
    if (is_data)
        record.header.misc |= PERFDATA_MISC_MMAP_DATA;
    if (mapping->file_start)
        add_build_id(&record, mapping->file_start);
    jsmp_recording_add(recording, &record, sizeof record);
    jsmp_recording_add(recording, path, length);
    jsmp_recording_add(recording, padding, padding_size);
    jsmp_recording_add(recording, &trailer, sizeof trailer);
}

/* perf.data cannot say "unmapped", and code that comes and goes unseen must not get this name. */
static void cover_vanished(const struct jsmp_scan *old, const struct jsmp_scan *new,
                           struct jsmp_recording *recording)
{
    size_t position = 0;
    for (size_t i = 0; i < old->count; i++) {
        const struct jsmp_mapping *mapping = &old->items[i];
        struct overlap overlap = find_overlap(mapping, new, &position);
        struct jsmp_mapping cover = {
            .start = mapping->start, .end = mapping->end, .path = PERFDATA_UNMAPPED};
        if (!overlap.same && *mapping->path && !is_dump(mapping->path))
            add_mapping(recording, &cover, overlap.different ? old->time : new->time);
    }
}

void jsmp_mappings_announce(struct jsmp_mappings *mappings, struct jsmp_recording *recording)
{
    struct jsmp_scan old = mappings->announced;
    struct jsmp_scan new = mappings->latest;
    cover_vanished(&old, &new, recording);
    size_t position = 0;
    for (size_t i = 0; i < new.count; i++) {
        const struct jsmp_mapping *mapping = &new.items[i];
        struct overlap overlap = find_overlap(mapping, &old, &position);
        bool replaces = overlap.different && *mapping->path;
        if (!overlap.contained)
            add_mapping(recording, mapping,
                        replaces   ? new.end_time
                        : old.time ? old.time
                                   : new.time);
    }
}

void jsmp_mappings_accept(struct jsmp_mappings *mappings)
{
    struct jsmp_scan old = mappings->announced;
    mappings->announced = mappings->latest;
    mappings->latest = old;
}

void jsmp_mappings_free(struct jsmp_mappings *mappings)
{
    free(mappings->announced.paths);
    free(mappings->latest.paths);
    free(mappings->announced.items);
    free(mappings->latest.items);
}
