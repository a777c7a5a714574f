#include "perfdata/recording.h"

#include <dirent.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/search.h"
#include "base/text.h"

#define HEADER_SIZE_WITHOUT_FEATURES offsetof(struct perfdata_header, features)
#define MAX_METADATA_SIZE (1u << 30)
#define RECORD_AGAIN "copy the whole file, or record again"

static const struct warning_kind kcore_left_out = {
    .name = "kcore-left-out",
    .severity = SEVERITY_DAMAGE,
    .cost = "The output is one file, without the recording's copy of the kernel.",
    .remedy = "Give perf that copy with --kallsyms RECORDING/kcore_dir/kallsyms.",
};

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

static struct recording_part *add_part(struct recording *recording, const char *path,
                                       const struct input *input)
{
    *ARRAY_PUSH(&recording->files) = input->status;
    struct recording_part *part = ARRAY_PUSH(&recording->parts);
    *part = (struct recording_part){
        .name = string_copy(input_display_name(path)), .fd = input->fd, .size = input->size};
    return part;
}

static bool open_header_file(struct recording *recording, const char *path, unsigned flags,
                             struct error *error)
{
    struct input input;
    if (!input_open(&input, path, flags, error))
        return false;
    struct recording_part *part = add_part(recording, path, &input);
    struct header_file file = {recording, &input, part->name, input.size, error, 0};
    return read_header(&file, part);
}

static int is_thread_file(const struct dirent *entry)
{
    const char *number = entry->d_name + strnlen(entry->d_name, strlen("data."));
    return text_starts_with(entry->d_name, "data.") && *number &&
           !number[strspn(number, "0123456789")];
}

/* `perf record --threads` leaves data.0, data.1 and so on beside `data`. Some may be empty. */
static bool open_thread_files(struct recording *recording, const char *directory, unsigned flags,
                              struct error *error)
{
    struct dirent **entries;
    int count = scandir(directory, &entries, is_thread_file, versionsort);
    if (count < 0)
        return FAIL_SYSTEM(error, directory, "list the directory");
    bool ok = true;
    for (int i = 0; i < count; i++) {
        char *path = string_format("%s/%s", directory, entries[i]->d_name);
        struct stat status;
        struct input input;
        bool is_empty = lstat(path, &status) == 0 && S_ISREG(status.st_mode) && !status.st_size;
        if (ok && !is_empty && (ok = input_open(&input, path, flags, error)))
            add_part(recording, path, &input);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool open_directory(struct recording *recording, const char *directory, unsigned flags,
                           struct warnings *warnings, struct error *error)
{
    char *data = string_format("%s/data", directory);
    char *kcore = string_format("%s/kcore_dir", directory);
    bool ok = access(data, F_OK) == 0 ||
              FAIL(error, directory, NO_OFFSET,
                   "is a directory, but not one that perf record wrote; name the recording in it");
    ok = ok && open_header_file(recording, data, flags, error) &&
         open_thread_files(recording, directory, flags, error);
    if (ok && access(kcore, F_OK) == 0)
        warnings_add(warnings, &kcore_left_out, kcore, NO_OFFSET, "is not copied");
    free(data);
    free(kcore);
    return ok;
}

bool input_is_recording(const struct input *input)
{
    uint64_t magic;
    return pread(input->fd, &magic, sizeof magic, 0) == sizeof magic &&
           (magic == PERFDATA_MAGIC || magic == __builtin_bswap64(PERFDATA_MAGIC));
}

bool recording_open(struct recording *recording, const char *path, unsigned input_flags,
                    struct warnings *warnings, struct error *error)
{
    struct stat status;
    *recording = (struct recording){
        .name = string_copy(input_display_name(path)),
        .is_directory = !path_is_dash(path) && !stat(path, &status) && S_ISDIR(status.st_mode),
        .feature_word_size = sizeof(uint64_t),
    };
    if (recording->is_directory)
        return open_directory(recording, path, input_flags | INPUT_OWN_LINK, warnings, error);
    if (!open_header_file(recording, path, input_flags | INPUT_STREAM, error))
        return false;
    /* perf takes the `data` file of such a directory too, and then shows no samples. */
    if (!recording->features[PERFDATA_FEATURE_DIR_FORMAT] || strcmp(path_base(path), "data") != 0)
        return true;
    char *directory = path_directory(path);
    recording->is_directory = true;
    bool ok = open_thread_files(recording, directory, input_flags | INPUT_OWN_LINK, error);
    free(recording->name);
    recording->name = directory;
    return ok;
}

void recording_close(struct recording *recording)
{
    ARRAY_FOR_EACH(part, &recording->parts) {
        close(part->fd);
        free(part->name);
    }
    for (size_t number = 0; number < PERFDATA_FEATURE_COUNT; number++) {
        free(recording->features[number] ? recording->features[number]->items : NULL);
        free(recording->features[number]);
    }
    events_free(&recording->events);
    free(recording->parts.items);
    free(recording->files.items);
    free(recording->trace_positions.items);
    free(recording->slices.items);
    free(recording->name);
    *recording = (struct recording){0};
}

struct buffer *recording_reset_feature(struct recording *recording, size_t number)
{
    if (!recording->features[number])
        recording->features[number] = memory_zeroed(1, sizeof(struct buffer));
    recording->features[number]->count = 0;
    recording->features[number]->swap = recording->swap;
    return recording->features[number];
}

struct cursor recording_feature(const struct recording *recording, size_t number)
{
    const struct buffer *feature = recording->features[number];
    return feature ? cursor_in(recording, feature) : cursor_over("", 0, recording->swap);
}

const char *recording_feature_text(const struct recording *recording, size_t number)
{
    struct cursor feature = recording_feature(recording, number);
    cursor_u32(&feature);
    return cursor_string(&feature);
}

const char *recording_architecture(const struct recording *recording)
{
    return recording_feature_text(recording, PERFDATA_FEATURE_ARCH);
}

bool recording_has_times(const struct recording *recording)
{
    const struct event *first = recording->events.list.items;
    return recording->events.list.count && first->has_trailers &&
           first->sample_type & PERFDATA_SAMPLE_TIME;
}

size_t recording_part_at(const struct recording *recording, uint64_t position)
{
    size_t started =
        COUNT_PASSING(recording->parts.count, i, recording->parts.items[i].position <= position);
    return started ? started - 1 : 0;
}

void recording_describe(const struct recording *recording, uint64_t position, const char *cause,
                        struct error *error)
{
    const struct recording_part *found =
        &recording->parts.items[recording_part_at(recording, position)];
    uint64_t offset = found->offset + (position - found->position);
    if (found->expanded)
        error_describe(error, found->name, NO_OFFSET,
                       "at byte %" PRIu64 " of the decompressed records: %s; " RECORD_AGAIN, offset,
                       cause);
    else
        error_describe(error, found->name, offset, "%s; " RECORD_AGAIN, cause);
}
