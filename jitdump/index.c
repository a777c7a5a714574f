#include "jitdump/index.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/number.h"
#include "base/search.h"
#include "jitdump/pairing.h"
#include "jitdump/source_texts.h"
#include "jitdump/walk.h"
#include "jitdump/warning_kinds.h"

#define MAX_LOADS_AND_MOVES (1u << 25)
#define MOST_COPIED_NAME_BYTES (8u << 20)
#define DUMP_BYTES_PER_COPIED_BYTE 16u
#define SEVERAL_LOADS UINT64_MAX

/* The maps hold a load's number plus one. Most dumps leave them empty. */
struct indexer {
    struct dump *dump;
    struct pairing pairing;
    uint64_t close_offset;             /* until a record after it has been reported */
    ARRAY(uint64_t) ascending_indexes; /* of the first loads, for as long as they ascend */
    struct number_map by_index;        /* of the other loads: by pid and code index */
    struct number_map by_place;        /* where an index alone is not enough: by address too */
    struct number_map removed;         /* by load: 1 */
    size_t noted_moves;
    struct number_map moved_to;      /* by load: its address after that many moves */
    struct cursor gap_ranges;        /* of the producer record */
    struct dump_record link, object; /* the last of each that may await loads; else offset 0 */
};

static uint64_t find_ascending(const struct indexer *indexer, uint32_t pid, uint64_t code_index)
{
    const uint64_t *indexes = indexer->ascending_indexes.items;
    size_t count = indexer->ascending_indexes.count;
    if (!count || code_index > indexes[count - 1])
        return 0;
    size_t number = count_up_to(indexes, count, code_index);
    return number && indexes[number - 1] == code_index &&
                   indexer->dump->loads.items[number - 1].pid == pid
               ? number
               : 0;
}

static uint64_t *place_of(struct indexer *indexer, uint32_t pid, uint64_t code_index,
                          uint64_t address)
{
    return number_map_at(&indexer->by_place, hash_word(hash_word(0, pid), code_index), address);
}

static void note_index(struct indexer *indexer, const struct dump_record *record)
{
    struct dump *dump = indexer->dump;
    uint32_t pid = record->load.pid;
    uint64_t code_index = record->load.code_index;
    if (indexer->ascending_indexes.count == dump->loads.count - 1 &&
        (dump->loads.count == 1 || code_index > *ARRAY_LAST(&indexer->ascending_indexes))) {
        *ARRAY_PUSH(&indexer->ascending_indexes) = code_index;
        return;
    }
    uint64_t *known = number_map_at(&indexer->by_index, pid, code_index);
    uint64_t earlier = *known ? *known : find_ascending(indexer, pid, code_index);
    *known = earlier ? SEVERAL_LOADS : dump->loads.count;
    if (!earlier)
        return;
    if (earlier != SEVERAL_LOADS)
        *place_of(indexer, pid, code_index, dump->loads.items[earlier - 1].address) = earlier;
    *place_of(indexer, pid, code_index, record->load.address) = dump->loads.count;
    warnings_add(&dump->warnings, &warning_repeated_index, dump->path, record->offset,
                 "'%.200s' has code index %" PRIu64 ", as an earlier load has", record->load.name,
                 code_index);
}

/* For the extensions, which have no pid. NO_INDEX unless exactly one load has the code index. */
static uint32_t find_indexed(const struct indexer *indexer, uint64_t code_index)
{
    uint32_t pid = indexer->dump->header.pid;
    const uint64_t *known = number_map_find(&indexer->by_index, pid, code_index);
    uint64_t found = known ? *known : find_ascending(indexer, pid, code_index);
    return found && found != SEVERAL_LOADS ? (uint32_t)(found - 1) : NO_INDEX;
}

/* Where damage took the load, the damage has been reported instead. */
static void report_no_load(struct indexer *indexer, const struct dump_record *record,
                           uint64_t code_index)
{
    if (!indexer->pairing.damage_end)
        warnings_add(&indexer->dump->warnings, &warning_unpaired_record, indexer->dump->path,
                     record->offset, "this %s record finds no load with code index %" PRIu64,
                     record_kind_names[record->kind], code_index);
}

static void drop_link(struct indexer *indexer)
{
    if (indexer->link.offset)
        report_no_load(indexer, &indexer->link, indexer->link.link.code_index);
    indexer->link.offset = 0;
}

static void complete_kinships(struct dump *dump)
{
    for (uint32_t load = (uint32_t)dump->kinships.count; load < dump->loads.count; load++)
        *ARRAY_PUSH(&dump->kinships) = (struct dump_kinship){.function = load, .namer = load};
}

static void link_last_load(struct indexer *indexer, const struct dump_record *link)
{
    struct dump *dump = indexer->dump;
    uint32_t load = (uint32_t)dump->loads.count - 1;
    uint32_t earlier = find_indexed(indexer, link->link.earlier_index);
    if (earlier >= load) {
        report_no_load(indexer, link, link->link.earlier_index);
        return;
    }
    bool is_patch = link->link.relation == JITDUMP_LINK_PATCH;
    if (!is_patch && link->link.relation != JITDUMP_LINK_PART)
        return;
    complete_kinships(dump);
    struct dump_kinship *all = dump->kinships.items;
    all[load].function = all[earlier].function;
    all[load].is_part = !is_patch || all[earlier].is_part;
    all[earlier].is_patched |= is_patch;
    if (!all[load].is_part)
        all[all[load].function].namer = load;
}

static void attach_extensions(struct indexer *indexer, uint64_t code_index)
{
    struct dump *dump = indexer->dump;
    if (indexer->link.offset && indexer->link.link.code_index == code_index) {
        link_last_load(indexer, &indexer->link);
        indexer->link.offset = 0;
    }
    drop_link(indexer);
    if (!indexer->object.offset)
        return;
    /* Functions that overlap could each claim all of the object's rows. */
    const struct dump_load *load = ARRAY_LAST(&dump->loads);
    if (code_index - indexer->object.object.first_index < indexer->object.object.load_count &&
        (!ARRAY_LAST(&dump->objects)->load_count ||
         load->address >= load[-1].address + load[-1].size))
        ARRAY_LAST(&dump->objects)->load_count++;
    else
        indexer->object.offset = 0;
}

static void add_removal(struct indexer *indexer, const struct dump_record *record)
{
    struct dump *dump = indexer->dump;
    while (indexer->noted_moves < dump->moves.count) {
        const struct dump_move *move = &dump->moves.items[indexer->noted_moves++];
        *number_map_at(&indexer->moved_to, move->load, 0) = move->new_address;
    }
    struct cursor indexes = record->rest;
    for (uint64_t i = 0; i < record->removal_count; i++) {
        uint64_t code_index = cursor_u64(&indexes);
        uint32_t load = find_indexed(indexer, code_index);
        if (load == NO_INDEX || (*number_map_at(&indexer->removed, load, 0))++) {
            report_no_load(indexer, record, code_index);
            continue;
        }
        const uint64_t *moved = number_map_find(&indexer->moved_to, load, 0);
        *ARRAY_PUSH(&dump->removals) = (struct dump_removal){
            record->offset, record->time, moved ? *moved : dump->loads.items[load].address, load};
    }
}

static void copy_name(struct dump *dump, const struct dump_record *record)
{
    size_t room = (size_t)min_u64(dump->size / DUMP_BYTES_PER_COPIED_BYTE, MOST_COPIED_NAME_BYTES) -
                  dump->copied_names.count;
    size_t length = record->load.name_length;
    if (!dump_is_from_v8(dump) || dump->copied_loads.count != dump->loads.count || length >= room)
        return;
    ARRAY_RESERVE(&dump->copied_names, room);
    char *copy = dump->copied_names.items + dump->copied_names.count;
    memcpy(copy, record->load.name, length);
    copy[length] = 0;
    *ARRAY_PUSH(&dump->copied_loads) =
        (struct copied_load){(uint32_t)dump->copied_names.count, record->load.tid};
    dump->copied_names.count += length + 1;
}

static void add_load(struct indexer *indexer, const struct dump_record *record)
{
    struct dump *dump = indexer->dump;
    copy_name(dump, record);
    *ARRAY_PUSH(&dump->loads) = (struct dump_load){
        .offset = record->offset,
        .time = record->time,
        .address = record->load.address,
        .size = (uint32_t)record->load.code_size,
        .pid = record->load.pid,
    };
    pairing_attach(&indexer->pairing);
    note_index(indexer, record);
    attach_extensions(indexer, record->load.code_index);
    if (record->load.padding)
        warnings_add(&dump->warnings, &warning_padded_load, dump->path, record->offset,
                     "the load of '%.200s' has %zu bytes of padding %s its code", record->load.name,
                     record->load.padding,
                     record_load_code(record) == record->rest.next ? "after" : "before");
}

static uint64_t find_moved(struct indexer *indexer, uint32_t pid, const struct dump_record *record)
{
    uint64_t code_index = record->move.code_index;
    const uint64_t *known = number_map_find(&indexer->by_index, pid, code_index);
    uint64_t found = known ? *known : find_ascending(indexer, pid, code_index);
    if (found == SEVERAL_LOADS)
        found = *place_of(indexer, pid, code_index, record->move.old_address);
    if (found)
        *place_of(indexer, pid, code_index, record->move.new_address) = found;
    return found;
}

static void add_move(struct indexer *indexer, const struct dump_record *record)
{
    struct dump *dump = indexer->dump;
    struct dump_move *move = ARRAY_PUSH(&dump->moves);
    *move = (struct dump_move){
        .offset = record->offset,
        .time = record->time,
        .old_address = record->move.old_address,
        .new_address = record->move.new_address,
        .size = (uint32_t)record->move.code_size,
        .pid = record->move.pid,
        .load = NO_INDEX,
    };
    uint64_t found = find_moved(indexer, move->pid, record);
    /* A child that appends to its parent's dump may move code that it inherited. */
    if (!found && move->pid != dump->header.pid)
        found = find_moved(indexer, dump->header.pid, record);
    if (!found) {
        warnings_add(&dump->warnings, &warning_unknown_move, dump->path, record->offset,
                     "a move from 0x%" PRIx64 " has code index %" PRIu64
                     ", which names no earlier load",
                     move->old_address, record->move.code_index);
        return;
    }
    move->load = (uint32_t)(found - 1);
    const struct dump_load *load = &dump->loads.items[move->load];
    if (move->size != load->size)
        warnings_add(&dump->warnings, &warning_resized_move, dump->path, record->offset,
                     "the load at offset %" PRIu64 " has %" PRIu32
                     " bytes of code, but its move has %" PRIu32,
                     load->offset, load->size, move->size);
    move->size = (uint32_t)min_u64(move->size, load->size);
}

static bool within_limits(const struct dump *dump, const struct dump_record *record,
                          struct error *error)
{
    const char *what = NULL;
    uint32_t limit = 0;
    if (record->size > JITDUMP_MAX_RECORD_SIZE && record->kind != RECORD_FILLER) {
        what = "bytes in a record";
        limit = JITDUMP_MAX_RECORD_SIZE;
    } else if (record->kind == RECORD_LOAD && record->load.name_length > JITDUMP_MAX_NAME_LENGTH) {
        what = "bytes in a name";
        limit = JITDUMP_MAX_NAME_LENGTH;
    } else if (record->kind == RECORD_DEBUG &&
               min_u64(record->debug.entry_count, record->rest.left / SMALLEST_DEBUG_ENTRY) >
                   JITDUMP_MAX_LINE_ENTRIES) {
        what = "line entries for a function";
        limit = JITDUMP_MAX_LINE_ENTRIES;
    } else if ((record->kind == RECORD_LOAD || record->kind == RECORD_MOVE) &&
               dump->loads.count + dump->moves.count == MAX_LOADS_AND_MOVES) {
        what = "loads and moves in a dump";
        limit = MAX_LOADS_AND_MOVES;
    }
    return !what ||
           FAIL(error, dump->path, record->offset,
                "is past the limit of %" PRIu32 " %s; have the runtime log less", limit, what);
}

static void add_record(struct indexer *indexer, const struct dump_record *record)
{
    struct dump *dump = indexer->dump;
    if (indexer->close_offset && record->kind != RECORD_FILLER) {
        warnings_add(&dump->warnings, &warning_after_close, dump->path, record->offset,
                     "records follow the close record at offset %" PRIu64, indexer->close_offset);
        indexer->close_offset = 0;
    }
    switch (record->kind) {
    case RECORD_LOAD:
        add_load(indexer, record);
        break;
    case RECORD_MOVE:
        add_move(indexer, record);
        break;
    case RECORD_DEBUG:
    case RECORD_UNWIND:
    case RECORD_INLINE_TREE:
        pairing_hold(&indexer->pairing, record);
        break;
    case RECORD_CLOSE:
        indexer->close_offset = record->offset;
        break;
    case RECORD_PRODUCER:
        dump->producer = dump_keep_string(dump, record->producer, strlen(record->producer));
        indexer->gap_ranges = record->rest;
        break;
    case RECORD_GAP:
        *ARRAY_PUSH(&dump->gaps) = (struct dump_gap){
            record->offset, record->time, record->gap.address, record->gap.size, dump->header.pid};
        break;
    case RECORD_ENTRY_COUNTS:
        *ARRAY_PUSH(&dump->entry_count_offsets) = record->offset;
        break;
    case RECORD_REMOVAL:
        add_removal(indexer, record);
        break;
    case RECORD_LINK:
        drop_link(indexer);
        indexer->link = *record;
        break;
    case RECORD_OBJECT:
        indexer->object = *record;
        *ARRAY_PUSH(&dump->objects) =
            (struct dump_object){record->offset, (uint32_t)dump->loads.count, 0};
        break;
    case RECORD_SOURCE:
        *ARRAY_PUSH(&dump->source_texts) = (struct dump_source_text){
            record->offset,
            dump_keep_string(dump, record->source.name, strlen(record->source.name))};
        break;
    case RECORD_UNKNOWN:
        warnings_add(&dump->warnings, &warning_unknown_record, dump->path, record->offset,
                     "a record of %" PRIu32 " bytes has the unknown id %" PRIu32, record->size,
                     record->id);
        break;
    default:
        break;
    }
}

static void add_gap_ranges(struct dump *dump, struct cursor ranges)
{
    while (ranges.left >= sizeof(struct jitdump_gap_range)) {
        struct dump_gap gap = {
            .offset = UINT64_MAX, .time = cursor_u64(&ranges), .pid = dump->header.pid};
        gap.address = cursor_u64(&ranges);
        gap.size = cursor_u64(&ranges);
        if (gap.size)
            *ARRAY_PUSH(&dump->gaps) = gap;
    }
}

static void settle_line_bias(struct dump *dump, const struct bias_evidence *evidence, int64_t given)
{
    bool detect = given == LINE_BIAS_DETECT;
    dump->line_bias = detect ? bias_evidence_verdict(evidence, dump) : (uint64_t)given;
    if (detect && dump->line_bias)
        warnings_add(&dump->warnings, &warning_line_bias, dump->path, evidence->first_offset,
                     "line addresses are 0x%" PRIx64 " too high, as V8 and LLVM write them",
                     dump->line_bias);
}

bool dump_index(struct dump *dump, int64_t line_bias, struct error *error)
{
    struct indexer indexer = {.dump = dump, .pairing.dump = dump};
    struct dump_walk walk;
    dump_walk_begin(&walk, dump, &dump->warnings);
    walk.lost = &dump->gaps;
    const struct dump_record *record;
    while ((record = dump_walk_next(&walk)) && within_limits(dump, record, error)) {
        indexer.pairing.damage_end = walk.damage_end;
        add_record(&indexer, record);
    }
    indexer.pairing.damage_end = walk.damage_end;
    pairing_finish(&indexer.pairing);
    drop_link(&indexer);
    add_gap_ranges(dump, indexer.gap_ranges);
    if (dump->kinships.count)
        complete_kinships(dump);
    dump_sort_source_texts(dump);
    settle_line_bias(dump, &indexer.pairing.bias, line_bias);
    free(indexer.ascending_indexes.items);
    number_map_free(&indexer.by_index);
    number_map_free(&indexer.by_place);
    number_map_free(&indexer.removed);
    number_map_free(&indexer.moved_to);
    return !record;
}
