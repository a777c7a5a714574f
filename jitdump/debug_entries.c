/*
 * Node 20 to 24 copy a script's name out of memory that they have freed, so the name keeps its
 * length but starts with the allocator's pointers, NULs and all.
 */
#include "jitdump/debug_entries.h"

#include "base/number.h"
#include "base/text.h"

#define OVERWRITTEN_BYTES 16u
#define ADDRESS_SLACK 256u
#define ASSUMED_CODE_SIZE (16u << 20)

/* A file name as its entry delimits it, without the final NUL. */
struct written_name {
    const char *bytes;
    size_t length;
    size_t slack; /* zeros after the last name, which may be part of it or padding */
};

static bool is_near(const struct debug_reader *reader, uint64_t address)
{
    return address >= reader->lowest && address <= reader->highest;
}

static bool entry_starts(const struct debug_reader *reader, struct cursor at)
{
    return at.left >= SMALLEST_DEBUG_ENTRY && is_near(reader, cursor_u64(&at));
}

/* Steps over a name that ends at the NUL before the next entry, or before the final padding. */
static struct written_name search_name(const struct debug_reader *reader, struct cursor *rest)
{
    struct cursor scan = *rest;
    const char *start = cursor_string(&scan);
    size_t size = rest->left - scan.left;
    bool only_padding_follows =
        scan.left < USUAL_PADDING && *start && text_plain_length(start) == size - 1;
    while (!only_padding_follows && scan.left && !entry_starts(reader, scan))
        if (*cursor_string(&scan) || entry_starts(reader, scan))
            size = rest->left - scan.left;
    cursor_take(rest, size);
    return (struct written_name){start, size - 1, 0};
}

static bool read_entry(const struct debug_reader *reader, struct cursor *rest,
                       struct debug_entry *entry, struct written_name *name)
{
    entry->address = cursor_u64(rest);
    entry->line = (int32_t)cursor_u32(rest);
    entry->column = (int32_t)cursor_u32(rest);
    size_t before = rest->left;
    struct cursor after = *rest;
    name->bytes = cursor_string(&after);
    name->length = before - after.left - 1;
    if (reader->by_search && !after.overrun)
        *name = search_name(reader, rest);
    else
        *rest = after;
    bool at_end =
        rest->left < OVERWRITTEN_BYTES + USUAL_PADDING && bytes_are_zero(rest->next, rest->left);
    name->slack = at_end ? rest->left : 0;
    return !rest->overrun;
}

/* Whether the entries, read the reader's present way, are all plausible and fill the record. */
static bool try_reading(struct debug_reader *reader)
{
    struct cursor rest = reader->rest;
    size_t first_length = 0;
    reader->one_length = true;
    for (uint64_t i = 0; i < reader->left; i++) {
        struct debug_entry entry;
        struct written_name name;
        if (!read_entry(reader, &rest, &entry, &name) || !is_near(reader, entry.address))
            return false;
        first_length = i ? first_length : name.length;
        reader->one_length &= first_length - name.length <= name.slack;
    }
    return reader->by_search || bytes_are_zero(rest.next, rest.left);
}

void debug_reader_begin(struct debug_reader *reader, const struct dump *dump,
                        const struct dump_record *record, const struct dump_load *load)
{
    uint64_t reach = (uint64_t)(load ? load->size : ASSUMED_CODE_SIZE) + ADDRESS_SLACK;
    *reader = (struct debug_reader){
        .dump = dump,
        .function_name = load ? dump_load_name(dump, load) : "",
        .rest = record->rest,
        .left = record->debug.entry_count,
        .lowest = max_u64(1, saturating_subtract(record->debug.address, ADDRESS_SLACK)),
        .highest = saturating_add(record->debug.address, reach),
        .previous_file = UNKNOWN_FILE,
    };
    if (try_reading(reader))
        return;
    reader->by_search = true;
    if (!try_reading(reader))
        reader->by_search = reader->one_length = false;
}

/* The part of a damaged name that was not overwritten, or "". */
static const char *surviving_tail(struct written_name name)
{
    const char *tail = name.length > OVERWRITTEN_BYTES ? name.bytes + OVERWRITTEN_BYTES : "";
    return *tail && text_plain_length(tail) == name.length - OVERWRITTEN_BYTES ? tail : "";
}

/*
 * V8 names a function "KIND:NAME FILE:LINE:COLUMN". Inlined code may be from another file, so the
 * function's own must fit what is left of the name.
 */
static const char *recover_name(struct debug_reader *reader, struct written_name name)
{
    if (!reader->own_file_end)
        reader->own_file_end = v8_length_before_position(reader->function_name);
    const char *end = reader->function_name + reader->own_file_end;
    const char *tail = surviving_tail(name);
    size_t longest = name.length + (*tail ? 0 : name.slack);
    const char *own = NULL;
    for (size_t length = name.length; length <= longest && length < reader->own_file_end; length++)
        if (length && *(end - length - 1) == ' ') {
            if (own)
                return NULL;
            own = end - length;
        }
    if (!own ||
        !(*tail ? memcmp(own + OVERWRITTEN_BYTES, tail, name.length - OVERWRITTEN_BYTES) == 0
                : reader->one_length))
        return NULL;
    size_t length = (size_t)(end - own);
    if (strncmp(reader->previous_file, own, length) == 0 && !reader->previous_file[length])
        return reader->previous_file;
    return dump_keep_string(reader->dump, own, length);
}

static const char *resolve_name(struct debug_reader *reader, struct written_name name,
                                bool *is_lost)
{
    if (name.length == 1 && name.bytes[0] == '\xff') {
        reader->saw_shorthand = true;
        return reader->previous_file;
    }
    /* A name is usually the same as the last, and a shared pointer is cheap to compare. */
    if (name.bytes[0] && strlen(name.bytes) == name.length &&
        strcmp(name.bytes, reader->previous_file) == 0)
        return reader->previous_file;
    if (text_plain_length(name.bytes) == name.length)
        return name.bytes;
    const char *recovered = recover_name(reader, name);
    if (recovered) {
        reader->saw_recovered_name = true;
        return recovered;
    }
    /* V8 writes only UTF-8. Another runtime's odd name may be a real one. */
    if (strlen(name.bytes) == name.length && !dump_is_from_v8(reader->dump))
        return name.bytes;
    reader->saw_lost_name = *is_lost = true;
    const char *slash = strchr(surviving_tail(name), '/');
    return slash && slash[1] ? slash + 1 : UNKNOWN_FILE;
}

bool debug_reader_next(struct debug_reader *reader, struct debug_entry *entry)
{
    struct written_name name;
    if (!reader->left)
        return false;
    reader->left--;
    if (!read_entry(reader, &reader->rest, entry, &name)) {
        reader->incomplete = true;
        reader->left = 0;
        return false;
    }
    entry->file_is_lost = false;
    entry->file = reader->previous_file = resolve_name(reader, name, &entry->file_is_lost);
    return true;
}

/* Most records name one file in every entry, and so can be checked and read in one pass. */
static bool read_uniform(const struct dump *dump, const struct dump_record *record,
                         debug_entries *entries)
{
    struct cursor rest = record->rest;
    struct cursor first = rest;
    cursor_take(&first, sizeof(struct jitdump_debug_entry));
    const char *file = cursor_string(&first);
    size_t stride = rest.left - first.left;
    size_t name_size = stride - sizeof(struct jitdump_debug_entry);
    uint64_t count = record->debug.entry_count;
    if (dump->swap || first.overrun || !*file || text_plain_length(file) != name_size - 1 ||
        count > rest.left / stride ||
        !bytes_are_zero(rest.next + count * stride, rest.left - (size_t)count * stride))
        return false;
    ARRAY_RESERVE(entries, (size_t)count);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bytes = rest.next + i * stride;
        if (memcmp(bytes + sizeof(struct jitdump_debug_entry), file, name_size) != 0)
            return false;
        struct cursor fields = cursor_over(bytes, sizeof(struct jitdump_debug_entry), false);
        struct debug_entry *entry = &entries->items[i];
        *entry = (struct debug_entry){.address = cursor_u64(&fields), .file = file};
        entry->line = (int32_t)cursor_u32(&fields);
        entry->column = (int32_t)cursor_u32(&fields);
    }
    entries->count = (size_t)count;
    return true;
}

void debug_entries_read(struct debug_reader *reader, const struct dump *dump,
                        const struct dump_load *load, debug_entries *entries)
{
    struct dump_record record;
    *reader = (struct debug_reader){.dump = dump};
    entries->count = 0;
    if (!dump_record_at(dump, load->debug_offset, RECORD_DEBUG, &record))
        return;
    reader->function_name = dump_load_name(dump, load);
    if (read_uniform(dump, &record, entries))
        return;
    debug_reader_begin(reader, dump, &record, load);
    for (struct debug_entry entry; debug_reader_next(reader, &entry);)
        *ARRAY_PUSH(entries) = entry;
}

bool debug_entries_name_several_files(const debug_entries *entries)
{
    const char *first = NULL;
    ARRAY_FOR_EACH(entry, entries) {
        if (entry->file_is_lost || entry->file == first)
            continue;
        if (first && strcmp(first, entry->file) != 0)
            return true;
        first = entry->file;
    }
    return false;
}
