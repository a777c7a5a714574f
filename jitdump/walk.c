#include "jitdump/walk.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/progress.h"
#include "jitdump/mapping.h"
#include "jitdump/warning_kinds.h"

#define LIKELY_IDS 256u /* a later revision of the format will count on from 5 */
#define ZERO_BLOCK 4096u

static uint64_t end_of(const struct dump_record *record)
{
    return record->offset + record->size;
}

static bool is_known_id(uint32_t id)
{
    return id <= JITDUMP_ID_UNWIND || id == JITDUMP_ID_EXTENSION;
}

static bool is_likely_id(uint32_t id)
{
    return id < LIKELY_IDS || id == JITDUMP_ID_EXTENSION;
}

static void release_behind(struct dump_walk *walk, uint64_t offset)
{
    if (offset > walk->released_to && offset - walk->released_to >= RELEASE_STEP) {
        dump_release_range(walk->dump, walk->released_to, offset);
        walk->released_to = offset;
        progress_aside("reading a dump", offset, walk->dump->size);
    }
}

static void look_at(struct dump_walk *walk, uint64_t offset)
{
    walk->ahead_fault = dump_decode_record(walk->dump, offset, walk->ahead);
}

void dump_walk_begin(struct dump_walk *walk, const struct dump *dump, struct warnings *warnings)
{
    *walk = (struct dump_walk){.dump = dump, .warnings = warnings, .ahead = walk->records};
    look_at(walk, dump->header.size);
}

/* Whether a record's fields agree with each other so well that stray bytes are unlikely to. */
static bool is_convincing(const struct dump_record *record)
{
    struct cursor rest = record->rest;
    switch (record->kind) {
    case RECORD_LOAD:
        return record->load.address && record->load.name_length &&
               record->load.padding < USUAL_PADDING;
    case RECORD_MOVE:
        return !rest.left && record->move.new_address;
    case RECORD_DEBUG:
        return record->debug.address && record->debug.entry_count &&
               record->debug.entry_count <= rest.left / SMALLEST_DEBUG_ENTRY &&
               cursor_u64(&rest) - record->debug.address + UINT16_MAX < JITDUMP_MAX_RECORD_SIZE;
    case RECORD_CLOSE:
        return !rest.left;
    case RECORD_UNWIND:
        return record->unwind.data_size && rest.left - record->unwind.data_size < USUAL_PADDING;
    case RECORD_FILLER:
    case RECORD_UNKNOWN:
        return false;
    default:
        return true;
    }
}

/* Whether reading can go on from `offset`, which nothing says is the start of a record. */
static bool can_resume(const struct dump *dump, uint64_t offset, struct dump_record *record)
{
    if (dump_decode_record(dump, offset, record) || !is_convincing(record))
        return false;
    if (record->kind == RECORD_LOAD && record->load.pid && record->load.pid == dump->header.pid)
        return true;
    struct dump_record next;
    return end_of(record) == dump->size || (!dump_decode_record(dump, end_of(record), &next) &&
                                            (is_convincing(&next) || next.kind == RECORD_FILLER));
}

static uint64_t skip_zeros(struct dump_walk *walk, uint64_t offset, uint64_t end)
{
    for (; end - offset >= ZERO_BLOCK && bytes_are_zero(walk->dump->bytes + offset, ZERO_BLOCK);
         offset += ZERO_BLOCK)
        release_behind(walk, offset);
    while (offset < end && !walk->dump->bytes[offset])
        offset++;
    return offset;
}

/* The code of a load that is skipped must not pass for what lay there before. */
static void note_if_load(struct dump_walk *walk, uint64_t offset)
{
    struct dump_gap place;
    if (walk->lost && record_salvage_place(walk->dump, offset, &place))
        *ARRAY_PUSH(walk->lost) = place;
}

/*
 * The first place in [offset, end) to resume at whose record ends after `past`, or else `end`.
 * If `past` is 0, the bytes before that place are given up.
 * Each try takes constant time, but for a name; and a name ends at the next load's id, which is 0.
 */
static uint64_t find_record(struct dump_walk *walk, uint64_t offset, uint64_t end, uint64_t past)
{
    const struct dump *dump = walk->dump;
    for (; offset < end; offset++) {
        struct cursor cursor =
            cursor_over(dump->bytes + offset, (size_t)(dump->size - offset), dump->swap);
        uint32_t id = cursor_u32(&cursor);
        uint32_t size = cursor_u32(&cursor);
        struct dump_record record;
        release_behind(walk, offset);
        if (cursor.overrun)
            break;
        if (!id && !size)
            offset = skip_zeros(walk, offset, dump->size) - 2 * sizeof id;
        else if (is_known_id(id) && offset + size > past && can_resume(dump, offset, &record))
            return offset;
        else if (id == JITDUMP_ID_LOAD && !past)
            note_if_load(walk, offset);
    }
    return end;
}

static bool looks_cut(const struct dump *dump, const struct dump_record *record)
{
    return dump->size - record->offset < RECORD_PREFIX_SIZE ||
           (is_known_id(record->id) && record->size > dump->size - record->offset);
}

static void report_gap(struct dump_walk *walk, const struct dump_record *first, uint64_t end,
                       bool zeroed)
{
    const char *path = walk->dump->path;
    uint64_t start = first->offset;
    uint64_t size = end - start;
    bool is_tail = end == walk->dump->size;
    if (skip_zeros(walk, start, end) == end)
        warnings_add(walk->warnings, is_tail ? &warning_zero_tail : &warning_hole, path, start,
                     "%" PRIu64 " bytes of zeros %s", size,
                     is_tail ? "end the file" : "lie between records");
    else if (zeroed)
        warnings_add(walk->warnings, is_tail ? &warning_cut_tail : &warning_hole, path, start,
                     "zeros begin inside a load; %" PRIu64 " bytes are skipped", size);
    else if (is_tail && size < RECORD_PREFIX_SIZE)
        warnings_add(walk->warnings, &warning_cut_tail, path, start,
                     "the file ends %" PRIu64 " bytes into a record", size);
    else if (is_tail && looks_cut(walk->dump, first))
        warnings_add(walk->warnings, &warning_cut_tail, path, start,
                     "the file ends %" PRIu64 " bytes into a record of %" PRIu32, size,
                     first->size);
    else
        warnings_add(walk->warnings, &warning_damaged_bytes, path, start,
                     "%" PRIu64 " bytes %s are not a whole record", size,
                     is_tail ? "at the end of the file" : "before the next sound record");
}

/* Gives up the bytes from `first` to the next place to resume at. */
static void skip_damage(struct dump_walk *walk, const struct dump_record *first, bool zeroed)
{
    note_if_load(walk, first->offset);
    walk->damage_end = find_record(walk, first->offset + 1, walk->dump->size, 0);
    if (walk->warnings)
        report_gap(walk, first, walk->damage_end, zeroed);
    look_at(walk, walk->damage_end);
}

/* Zeros that begin inside a name would leave a shorter, wrong one. */
static bool is_zeroed_load(const struct dump_record *record)
{
    return record->kind == RECORD_LOAD && record->load.padding &&
           bytes_are_zero(record->rest.next, record->rest.left);
}

/* A record whose writer was interrupted claims the first bytes of what was written next. */
static bool is_torn(struct dump_walk *walk, const struct dump_record *record)
{
    uint64_t end = end_of(record);
    uint64_t start = max_u64(record->offset + 1, walk->searched_to);
    walk->searched_to = max_u64(walk->searched_to, end);
    return find_record(walk, start, end, end) < end;
}

/* Whether a record that is invalid or unknown is a record at all, to judge by what follows it. */
static bool is_framed(const struct dump_walk *walk, const struct dump_record *record)
{
    const struct dump_record *next = walk->ahead;
    if (next->offset == walk->dump->size || (!walk->ahead_fault && is_convincing(next)))
        return true;
    return is_likely_id(record->id) && record_fits(walk->dump, next) && is_likely_id(next->id);
}

/* Decides on a record, with the next one in `ahead`. Moves that on if there is damage. */
static bool accept_record(struct dump_walk *walk, const struct dump_record *record,
                          const char *fault)
{
    const struct dump *dump = walk->dump;
    if (!fault && record->kind != RECORD_UNKNOWN) {
        bool is_followed_well = walk->ahead->offset == dump->size ||
                                (!walk->ahead_fault && walk->ahead->kind != RECORD_UNKNOWN);
        /* Without code, zeros before a sound record may be mere padding. */
        bool zeroed = is_zeroed_load(record) && (record->load.code_size || !is_followed_well);
        if (!zeroed && (is_followed_well || !is_torn(walk, record)))
            return true;
        skip_damage(walk, record, zeroed);
        return false;
    }
    if (!is_framed(walk, record)) {
        skip_damage(walk, record, false);
        return false;
    }
    if (!fault)
        return true;
    if (record->kind == RECORD_LOAD) {
        walk->damage_end = end_of(record);
        note_if_load(walk, record->offset);
    }
    if (walk->warnings)
        warnings_add(walk->warnings, &warning_invalid_record, dump->path, record->offset,
                     "this %s record of %" PRIu32 " bytes %s", record_kind_names[record->kind],
                     record->size, fault);
    return false;
}

/* No bytes are measured for two records, so that damage costs linear time. */
static void mend_size_ahead(struct dump_walk *walk)
{
    struct dump_record *record = walk->ahead;
    uint32_t stated = record->size;
    if (record->id != JITDUMP_ID_DEBUG || record->offset < walk->measured_to)
        return;
    if (record_mend_size(walk->dump, record)) {
        walk->ahead_fault = NULL;
        if (walk->warnings)
            warnings_add(walk->warnings, &warning_misstated_size, walk->dump->path, record->offset,
                         "a debug record of %" PRIu32 " bytes claims %" PRIu32, record->size,
                         stated);
    }
    walk->measured_to = record->offset + min_u64(record->size, JITDUMP_MAX_RECORD_SIZE);
}

const struct dump_record *dump_walk_next(struct dump_walk *walk)
{
    while (walk->ahead->offset < walk->dump->size) {
        mend_size_ahead(walk);
        const struct dump_record *record = walk->ahead;
        const char *fault = walk->ahead_fault;
        walk->ahead = &walk->records[record == walk->records];
        release_behind(walk, record->offset);
        if (!record_fits(walk->dump, record)) {
            skip_damage(walk, record, false);
            continue;
        }
        look_at(walk, end_of(record));
        if (accept_record(walk, record, fault))
            return record;
    }
    return NULL;
}
