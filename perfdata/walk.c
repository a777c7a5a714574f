#include "perfdata/walk.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/progress.h"

#define WINDOW_SIZE (4u << 20)
#define FIRST_READING 1024u

struct walk walk_begin(const struct recording *recording, uint64_t from, uint64_t to,
                       struct error *error)
{
    return (struct walk){.recording = recording,
                         .position = from,
                         .end = to,
                         .part = recording_part_at(recording, from),
                         .error = error};
}

static void drop_window(struct walk *walk)
{
    if (walk->mapping)
        munmap(walk->mapping, walk->mapping_size);
    walk->mapping = NULL;
    walk->window = (struct cursor){0};
}

bool walk_end(struct walk *walk)
{
    drop_window(walk);
    if (walk->damage)
        recording_describe(walk->recording, walk->position, walk->damage, walk->error);
    return !walk->failed && !walk->damage;
}

/* The part that holds the next record, or NULL at the end. A lost tail leaves a gap. */
static const struct recording_part *enter_part(struct walk *walk)
{
    for (; walk->part < walk->recording->parts.count; walk->part++) {
        const struct recording_part *part = &walk->recording->parts.items[walk->part];
        walk->position = max_u64(walk->position, part->position);
        if (walk->position < part->position + part->size)
            return walk->position < walk->end ? part : NULL;
    }
    return NULL;
}

static bool move_window(struct walk *walk, const struct recording_part *part, uint64_t left)
{
    drop_window(walk);
    uint64_t offset = part->offset + (walk->position - part->position);
    size_t skipped = (size_t)(offset % (uint64_t)sysconf(_SC_PAGESIZE));
    size_t size = (size_t)min_u64(left, WINDOW_SIZE);
    /* A FUSE file system without a cache refuses MAP_SHARED. */
    void *mapping =
        mmap(NULL, skipped + size, PROT_READ, MAP_PRIVATE, part->fd, (off_t)(offset - skipped));
    if (mapping == MAP_FAILED) {
        walk->failed = true;
        return FAIL_SYSTEM(walk->error, part->name, "map");
    }
    walk->mapping = mapping;
    walk->mapping_size = skipped + size;
    walk->window = cursor_over((uint8_t *)mapping + skipped, size, walk->recording->swap);
    progress_advance(size);
    return true;
}

static uint64_t payload_size(const struct record *record)
{
    struct cursor body = record->body;
    if (record->type == PERFDATA_AUXTRACE)
        return cursor_u64(&body);
    return record->type == PERFDATA_HEADER_TRACING_DATA ? align_up(cursor_u32(&body), 8) : 0;
}

bool walk_next_slowly(struct walk *walk, struct record *record)
{
    const struct recording_part *part = enter_part(walk);
    if (!part || walk->failed || walk->damage)
        return false;
    uint64_t left = min_u64(walk->end, part->position + part->size) - walk->position;
    if (walk->window.left < min_u64(left, PERFDATA_MAX_RECORD_SIZE) &&
        !move_window(walk, part, left))
        return false;
    if (!record_frame(&walk->window, record)) {
        bool too_small = left >= sizeof(struct perfdata_record_header) && record->size <= left;
        walk->damage = too_small ? "a record is smaller than its own header"
                                 : "a record runs past the end of the data";
        return false;
    }
    record->position = walk->position;
    record->payload_size = payload_size(record);
    if (record->payload_size > left - record->size) {
        walk->damage = "trace data runs past the end of the data";
        drop_window(walk);
        return false;
    }
    if (!cursor_take(&walk->window, record->payload_size))
        walk->window = (struct cursor){0};
    walk->position += record->size + record->payload_size;
    return true;
}

bool walk_fetch(struct walk *walk, uint64_t position, struct buffer *bytes, struct record *record)
{
    const struct recording *recording = walk->recording;
    const struct recording_part *part =
        &recording->parts.items[recording_part_at(recording, position)];
    uint64_t skipped = position - part->position;
    ARRAY_RESERVE(bytes, PERFDATA_MAX_RECORD_SIZE);
    /* Most records are short, and the first reading gives the size of one that is not. */
    size_t size = (size_t)min_u64(part->size - skipped, FIRST_READING);
    for (;
         input_read(part->fd, part->name, part->offset + skipped, bytes->items, size, walk->error);
         size = record->size) {
        struct cursor cursor = cursor_over(bytes->items, size, recording->swap);
        record->position = position;
        if (record_frame(&cursor, record))
            return true;
        if (record->size <= size) {
            recording_describe(recording, position, "a record changed while it was read",
                               walk->error);
            break;
        }
    }
    walk->failed = true;
    return false;
}
