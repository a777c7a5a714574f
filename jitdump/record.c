#include "jitdump/record.h"

#include "base/number.h"

/* V8 counts the last entry's file name in place of the first's, and a path has at most this. */
#define LARGEST_SIZE_ERROR 4096u
/* Between two records of one function, in nanoseconds. */
#define LONGEST_PAUSE (UINT64_C(1) << 36)

const char *const record_kind_names[RECORD_KIND_COUNT] = {
    [RECORD_LOAD] = "load",
    [RECORD_MOVE] = "move",
    [RECORD_DEBUG] = "debug",
    [RECORD_CLOSE] = "close",
    [RECORD_UNWIND] = "unwind",
    [RECORD_PRODUCER] = "producer",
    [RECORD_INLINE_TREE] = "inline-tree",
    [RECORD_ENTRY_COUNTS] = "entry-counts",
    [RECORD_REMOVAL] = "removal",
    [RECORD_LINK] = "link",
    [RECORD_OBJECT] = "object",
    [RECORD_SOURCE] = "source",
    [RECORD_GAP] = "gap",
    [RECORD_FILLER] = "filler",
    [RECORD_EXTENSION] = "extension",
    [RECORD_UNKNOWN] = "unknown",
};

static const char too_short[] = "is too short for its fields";
static const char wraps[] = "has code that runs past the end of the address space";

static const char *decode_load(struct dump_record *record, struct cursor *body)
{
    record->kind = RECORD_LOAD;
    record->load.pid = cursor_u32(body);
    record->load.tid = cursor_u32(body);
    record->load.vma = cursor_u64(body);
    record->load.address = cursor_u64(body);
    record->load.code_size = cursor_u64(body);
    record->load.code_index = cursor_u64(body);
    if (!body->left)
        return too_short;
    size_t before_name = body->left;
    if (record->load.code_size >= before_name)
        return "claims more code than it holds";
    record->load.name = cursor_string(body);
    if (body->overrun || body->left < record->load.code_size)
        return "has a name that does not end before its code";
    record->load.name_length = before_name - body->left - 1;
    record->load.padding = body->left - (size_t)record->load.code_size;
    return record->load.code_size > UINT64_MAX - record->load.address ? wraps : NULL;
}

static const char *decode_move(struct dump_record *record, struct cursor *body)
{
    record->kind = RECORD_MOVE;
    record->move.pid = cursor_u32(body);
    record->move.tid = cursor_u32(body);
    record->move.vma = cursor_u64(body);
    record->move.old_address = cursor_u64(body);
    record->move.new_address = cursor_u64(body);
    record->move.code_size = cursor_u64(body);
    record->move.code_index = cursor_u64(body);
    if (record->move.code_size > JITDUMP_MAX_RECORD_SIZE)
        return "moves more code than a load can hold";
    uint64_t higher = max_u64(record->move.old_address, record->move.new_address);
    return record->move.code_size > UINT64_MAX - higher ? wraps : NULL;
}

static const char *decode_unwind(struct dump_record *record, struct cursor *body)
{
    record->kind = RECORD_UNWIND;
    record->unwind.data_size = cursor_u64(body);
    record->unwind.header_size = cursor_u64(body);
    record->unwind.mapped_size = cursor_u64(body);
    if (record->unwind.data_size > body->left)
        return "claims more data than it holds";
    return record->unwind.header_size > record->unwind.data_size
               ? "has an .eh_frame_hdr that is larger than all its data"
               : NULL;
}

static const char *decode_link(struct dump_record *record, struct cursor *body)
{
    record->kind = RECORD_LINK;
    record->link.code_index = cursor_u64(body);
    record->link.earlier_index = cursor_u64(body);
    record->link.relation = cursor_u32(body);
    cursor_u32(body);
    return NULL;
}

static const char *decode_object(struct dump_record *record, struct cursor *body)
{
    record->kind = RECORD_OBJECT;
    record->object.first_index = cursor_u64(body);
    record->object.load_count = cursor_u64(body);
    record->object.size = cursor_u64(body);
    record->object.eh_frame_address = cursor_u64(body);
    record->object.eh_frame_size = cursor_u64(body);
    if (saturating_add(record->object.size, record->object.eh_frame_size) > body->left)
        return "claims more data than it holds";
    return max_u64(record->object.size, record->object.eh_frame_size) > JITDUMP_MAX_OBJECT_SIZE
               ? "is past the limit of 256 MiB"
               : NULL;
}

static const char *decode_source(struct dump_record *record, struct cursor *body)
{
    record->kind = RECORD_SOURCE;
    record->source.text_size = cursor_u64(body);
    size_t before_name = body->left;
    record->source.name = cursor_string(body);
    if (record->source.text_size > body->left)
        return "claims more text than it holds";
    if (before_name - body->left > JITDUMP_MAX_NAME_LENGTH + 1)
        return "has a name that is past the limit of 1 MiB";
    return record->source.text_size > JITDUMP_MAX_SOURCE_SIZE ? "is past the limit of 64 MiB"
                                                              : NULL;
}

static const char *decode_extension(struct dump_record *record, struct cursor *body)
{
    record->kind = RECORD_FILLER;
    if (body->left < sizeof(uint32_t) || cursor_u32(body) != JITDUMP_EXTENSION_MAGIC)
        return NULL;
    record->kind = RECORD_EXTENSION;
    record->subtype = cursor_u16(body);
    record->version = cursor_u16(body);
    if (record->version != JITDUMP_EXTENSION_VERSION)
        return NULL;
    if (record->subtype == JITDUMP_SUBTYPE_PRODUCER) {
        record->kind = RECORD_PRODUCER;
        record->producer = cursor_string(body);
    } else if (record->subtype == JITDUMP_SUBTYPE_INLINE_TREE) {
        record->kind = RECORD_INLINE_TREE;
        record->inline_tree.address = cursor_u64(body);
        record->inline_tree.site_count = cursor_u32(body);
        record->inline_tree.range_count = cursor_u32(body);
        record->inline_tree.strings_size = cursor_u32(body);
        cursor_u32(body);
    } else if (record->subtype == JITDUMP_SUBTYPE_ENTRY_COUNTS) {
        record->kind = RECORD_ENTRY_COUNTS;
        record->entry_count = cursor_u64(body);
        if (record->entry_count > body->left / sizeof(struct jitdump_entry_count))
            return "claims more counts than it holds";
    } else if (record->subtype == JITDUMP_SUBTYPE_REMOVAL) {
        record->kind = RECORD_REMOVAL;
        record->removal_count = cursor_u64(body);
        if (record->removal_count > body->left / sizeof(uint64_t))
            return "claims more code indexes than it holds";
    } else if (record->subtype == JITDUMP_SUBTYPE_LINK) {
        return decode_link(record, body);
    } else if (record->subtype == JITDUMP_SUBTYPE_OBJECT) {
        return decode_object(record, body);
    } else if (record->subtype == JITDUMP_SUBTYPE_SOURCE) {
        return decode_source(record, body);
    } else if (record->subtype == JITDUMP_SUBTYPE_GAP) {
        record->kind = RECORD_GAP;
        record->gap.address = cursor_u64(body);
        record->gap.size = cursor_u64(body);
    }
    return NULL;
}

static const char *decode_body(struct dump_record *record, struct cursor *body)
{
    switch (record->id) {
    case JITDUMP_ID_LOAD:
        return decode_load(record, body);
    case JITDUMP_ID_MOVE:
        return decode_move(record, body);
    case JITDUMP_ID_DEBUG:
        record->kind = RECORD_DEBUG;
        record->debug.address = cursor_u64(body);
        record->debug.entry_count = cursor_u64(body);
        return NULL;
    case JITDUMP_ID_CLOSE:
        record->kind = RECORD_CLOSE;
        return NULL;
    case JITDUMP_ID_UNWIND:
        return decode_unwind(record, body);
    case JITDUMP_ID_EXTENSION:
        return decode_extension(record, body);
    default:
        return NULL;
    }
}

const char *dump_decode_record(const struct dump *dump, uint64_t offset, struct dump_record *record)
{
    struct cursor file = cursor_over(dump->bytes, (size_t)dump->size, dump->swap);
    cursor_take(&file, offset);
    record->offset = offset;
    record->kind = RECORD_UNKNOWN;
    record->id = cursor_u32(&file);
    record->size = cursor_u32(&file);
    record->time = cursor_u64(&file);
    if (file.overrun || !record_fits(dump, record))
        return "does not fit in the file";
    struct cursor body = cursor_slice(&file, record->size - RECORD_PREFIX_SIZE, 1);
    const char *fault = decode_body(record, &body);
    record->rest = body;
    return !fault && body.overrun ? too_short : fault;
}

static bool record_follows(const struct dump *dump, uint64_t offset, enum record_kind kind,
                           const struct dump_record *before)
{
    struct dump_record next;
    return !dump_decode_record(dump, offset, &next) && next.kind == kind &&
           next.time - before->time < LONGEST_PAUSE;
}

bool record_mend_size(const struct dump *dump, struct dump_record *record)
{
    if (record->id != JITDUMP_ID_DEBUG || !dump_is_from_v8(dump) ||
        record_follows(dump, record->offset + record->size, RECORD_UNWIND, record))
        return false;
    uint64_t reach = min_u64(dump->size - record->offset,
                             min_u64(record->size, JITDUMP_MAX_RECORD_SIZE) + LARGEST_SIZE_ERROR);
    struct cursor rest = cursor_over(dump->bytes + record->offset, (size_t)reach, dump->swap);
    cursor_take(&rest, RECORD_PREFIX_SIZE);
    struct cursor body = rest;
    cursor_u64(&rest);
    for (uint64_t left = cursor_u64(&rest); left && !rest.overrun; left--) {
        cursor_take(&rest, sizeof(struct jitdump_debug_entry));
        cursor_string(&rest);
    }
    for (size_t padding = 0; padding < USUAL_PADDING && !rest.overrun; padding++) {
        uint64_t size = reach - rest.left;
        if (size != record->size && size + LARGEST_SIZE_ERROR > record->size &&
            (record_follows(dump, record->offset + size, RECORD_UNWIND, record) ||
             record_follows(dump, record->offset + size, RECORD_LOAD, record))) {
            record->size = (uint32_t)size;
            record->rest = cursor_slice(&body, size - RECORD_PREFIX_SIZE, 1);
            return !decode_body(record, &record->rest);
        }
        if (cursor_u8(&rest))
            break;
    }
    return false;
}

bool record_salvage_place(const struct dump *dump, uint64_t offset, struct dump_gap *place)
{
    struct cursor file =
        cursor_over(dump->bytes + offset, (size_t)(dump->size - offset), dump->swap);
    uint32_t id = cursor_u32(&file), size = cursor_u32(&file);
    uint64_t time = cursor_u64(&file);
    struct dump_record record;
    bool has_place = file.left >= offsetof(struct jitdump_load, code_index) - RECORD_PREFIX_SIZE;
    if (id != JITDUMP_ID_LOAD || !has_place || size <= sizeof(struct jitdump_load) ||
        size > JITDUMP_MAX_RECORD_SIZE)
        return false;
    file.left = min_u64(file.left, sizeof(struct jitdump_load) - RECORD_PREFIX_SIZE);
    decode_load(&record, &file);
    /* Just before its time, so that a whole copy of the record prevails. */
    *place = (struct dump_gap){offset, saturating_subtract(time, 1), record.load.address,
                               min_u64(record.load.code_size, size - sizeof(struct jitdump_load)),
                               record.load.pid};
    uint32_t last_pid = dump->loads.count ? ARRAY_LAST(&dump->loads)->pid : dump->header.pid;
    return place->address && place->size &&
           (place->pid == dump->header.pid || place->pid == last_pid);
}

/* The specification puts the code directly after the name, and perf at the end of the record. */
const uint8_t *record_load_code(const struct dump_record *record)
{
    const uint8_t *after_name = record->rest.next;
    size_t padding = record->load.padding;
    if (!bytes_are_zero(after_name, padding))
        return after_name;
    bool pads_the_record = record->size % 8 == 0 && record->load.code_size % 8 != 0 &&
                           bytes_are_zero(after_name + record->load.code_size, padding);
    return pads_the_record ? after_name : after_name + padding;
}

struct jitdump_entry_count record_next_entry_count(struct cursor *rest)
{
    struct jitdump_entry_count count;
    count.code_address = cursor_u64(rest);
    count.code_index = cursor_u64(rest);
    count.entries = cursor_u64(rest);
    return count;
}
