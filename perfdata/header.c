#include "perfdata/header.h"

#include <inttypes.h>
#include <unistd.h>

#define HEADER_SIZE_WITHOUT_FEATURES offsetof(struct perfdata_header, features)
#define MAX_METADATA_SIZE (1u << 30)

/* The file that holds the header, while it is parsed. */
struct header_file {
    struct recording *recording;
    const struct input *input;
    const char *name;
    uint64_t budget; /* sections do not overlap, so together they are no larger than the file */
    struct error *error;
    uint64_t loaded;
};

static struct perfdata_section next_section(struct cursor *cursor)
{
    struct perfdata_section section = {.offset = cursor_u64(cursor)};
    section.size = cursor_u64(cursor);
    return section;
}

static bool check_section(struct header_file *file, struct perfdata_section section,
                          const char *what)
{
    uint64_t end = saturating_add(section.offset, section.size);
    if (section.size && end > file->input->size)
        return FAIL(file->error, file->name, file->input->size,
                    "the file is cut short: its %s should end at offset %" PRIu64 "; " RECORD_AGAIN,
                    what, end);
    if (section.size > file->budget)
        return FAIL(file->error, file->name, section.offset,
                    "its %s overlap other parts of the file; " RECORD_AGAIN, what);
    file->budget -= section.size;
    return true;
}

static bool read_section(struct header_file *file, struct perfdata_section section,
                         const char *what, struct buffer *out)
{
    out->count = 0;
    if (!check_section(file, section, what))
        return false;
    file->loaded += section.size;
    if (file->loaded > MAX_METADATA_SIZE)
        return FAIL(file->error, file->name, section.offset,
                    "its %s are past the limit of %u GiB for events and features; " RECORD_AGAIN,
                    what, MAX_METADATA_SIZE >> 30);
    return input_read(file->input->fd, file->name, section.offset,
                      buffer_extend(out, (size_t)section.size), (size_t)section.size, file->error);
}

static struct cursor cursor_in(const struct recording *recording, const struct buffer *buffer)
{
    return cursor_over(buffer->items, buffer->count, recording->swap);
}

static bool read_events(struct header_file *file, struct perfdata_section section,
                        uint64_t entry_size)
{
    if (entry_size < PERFDATA_ATTR_MIN_SIZE + sizeof section || section.size < entry_size)
        return FAIL(file->error, file->name, offsetof(struct perfdata_header, attr_entry_size),
                    "the header describes no event; " RECORD_AGAIN);
    struct buffer entries = {0};
    struct buffer ids = {0};
    bool ok = read_section(file, section, "event attributes", &entries);
    struct cursor cursor = cursor_in(file->recording, &entries);
    while (ok && cursor.left >= entry_size) {
        struct cursor attr = cursor_slice(&cursor, entry_size - sizeof section, 1);
        ok = read_section(file, next_section(&cursor), "event ids", &ids);
        if (ok)
            events_add(&file->recording->events, attr, cursor_in(file->recording, &ids));
    }
    free(entries.items);
    free(ids.items);
    return ok;
}

static bool has_bit(struct cursor bitmap, size_t word_size, size_t bit)
{
    cursor_take(&bitmap, bit / (word_size * 8) * word_size);
    uint64_t word = word_size == sizeof(uint64_t) ? cursor_u64(&bitmap) : cursor_u32(&bitmap);
    return word >> bit % (word_size * 8) & 1;
}

static bool read_features(struct header_file *file, struct cursor bitmap, uint64_t table_offset)
{
    struct recording *recording = file->recording;
    /* Nothing states the word size, but every perf writes the host name. */
    if (!has_bit(bitmap, sizeof(uint64_t), PERFDATA_FEATURE_HOSTNAME) &&
        has_bit(bitmap, sizeof(uint32_t), PERFDATA_FEATURE_HOSTNAME))
        recording->feature_word_size = sizeof(uint32_t);
    struct buffer entry = {0};
    struct perfdata_section place = {table_offset, sizeof place};
    bool ok = true;
    for (size_t number = 0; ok && number < PERFDATA_FEATURE_COUNT; number++) {
        if (!has_bit(bitmap, recording->feature_word_size, number))
            continue;
        ok = read_section(file, place, "feature table", &entry);
        struct cursor cursor = cursor_in(recording, &entry);
        ok = ok && read_section(file, next_section(&cursor), "features",
                                recording_reset_feature(recording, number));
        place.offset += place.size;
    }
    free(entry.items);
    return ok;
}

static bool read_magic(struct header_file *file, struct cursor *header)
{
    const uint8_t *start = header->next;
    uint64_t magic = cursor_u64(header);
    header->swap = file->recording->swap = magic == __builtin_bswap64(PERFDATA_MAGIC);
    if (magic == PERFDATA_MAGIC || header->swap)
        return true;
    if (!header->overrun && (memcmp(start, "DTiJ", 4) == 0 || memcmp(start, "JiTD", 4) == 0))
        return FAIL(file->error, file->name, NO_OFFSET,
                    "is not a recording: it is a dump; name the perf.data that perf wrote");
    return FAIL(file->error, file->name, NO_OFFSET,
                "is not a recording: it does not start with PERFILE2; make one with perf record");
}

static bool read_header(struct header_file *file, struct recording_part *part)
{
    struct recording *recording = file->recording;
    uint8_t bytes[sizeof(struct perfdata_header)];
    struct cursor header =
        cursor_over(bytes, (size_t)min_u64(file->input->size, sizeof bytes), false);
    if (!input_read(file->input->fd, file->name, 0, bytes, header.left, file->error) ||
        !read_magic(file, &header))
        return false;
    uint64_t size = cursor_u64(&header);
    if (!check_section(file, (struct perfdata_section){0, max_u64(size, PERFDATA_PIPE_HEADER_SIZE)},
                       "header"))
        return false;
    recording->is_pipe_format = size == PERFDATA_PIPE_HEADER_SIZE;
    struct perfdata_section data = {.offset = size};
    if (!recording->is_pipe_format) {
        if (size < sizeof bytes && size != HEADER_SIZE_WITHOUT_FEATURES)
            return FAIL(file->error, file->name, offsetof(struct perfdata_header, size),
                        "no perf writes a header of %" PRIu64 " bytes; " RECORD_AGAIN, size);
        uint64_t entry_size = cursor_u64(&header);
        struct perfdata_section attrs = next_section(&header);
        data = next_section(&header);
        next_section(&header);
        recording->is_closed = data.size;
        if (!check_section(file, data, "records") || !read_events(file, attrs, entry_size))
            return false;
        if (recording->is_closed && size >= sizeof bytes &&
            !read_features(file, header, data.offset + data.size))
            return false;
    }
    recording->data_offset = part->offset = min_u64(data.offset, file->input->size);
    part->size = recording->is_closed ? data.size : file->input->size - part->offset;
    return true;
}

bool header_read(struct recording *recording, const struct input *input,
                 struct recording_part *part, struct error *error)
{
    struct header_file file = {recording, input, part->name, input->size, error, 0};
    return read_header(&file, part);
}

bool input_is_recording(const struct input *input)
{
    uint64_t magic;
    return pread(input->fd, &magic, sizeof magic, 0) == sizeof magic &&
           (magic == PERFDATA_MAGIC || magic == __builtin_bswap64(PERFDATA_MAGIC));
}
