#include "inspect/conformance.h"

#include <inttypes.h>

#include "analysis/target.h"
#include "base/files/file.h"
#include "base/number.h"
#include "base/number_map.h"
#include "base/search.h"
#include "inspect/entry_counts.h"
#include "inspect/warning_kinds.h"
#include "jitdump/inline_tree.h"
#include "jitdump/lines.h"
#include "jitdump/record.h"
#include "unwind/frames.h"

#define YEAR_2001 UINT64_C(1000000000) /* in seconds since 1970: no machine is up that long */
#define YEAR_2096 UINT64_C(4000000000)
#define LARGEST_TID (1u << 22) /* the kernel's PID_MAX_LIMIT */
#define LOADS_THAT_SHOW_A_COARSE_CLOCK 8u

struct mapped_data {
    const struct dump_load *load;
    uint64_t end;
};

struct checker {
    const struct dump *dump;
    struct warnings *found;
    /* For costs that libjitwriter's callers may choose to bear, and others' users seldom do. */
    struct warnings *chosen;
    struct number_map occupants;    /* by pid and address: the last load's number plus one */
    struct number_map thread_times; /* by pid and tid */
    ARRAY(struct mapped_data) mapped;
};

#define REPORT(checker, kind, offset, ...)                                                         \
    warnings_add((checker)->found, kind, (checker)->dump->path, offset, __VA_ARGS__)

static void check_file_name(struct checker *checker)
{
    const char *name = path_base(checker->dump->path);
    if (strncmp(name, "jit-", 4) != 0)
        return;
    char *end;
    uint64_t pid = strtoull(name + 4, &end, 10);
    if (end > name + 4 && strncmp(end, ".dump", 5) == 0 && pid != checker->dump->header.pid)
        REPORT(checker, &warning_misnamed_dump, offsetof(struct jitdump_header, pid),
               "the header has pid %" PRIu32 ", which is not the one in the file's name",
               checker->dump->header.pid);
}

static void check_header_time(struct checker *checker, uint64_t earliest, uint64_t latest)
{
    uint64_t time = checker->dump->header.timestamp;
    bool could_be_microseconds = time / 1000000 >= YEAR_2001 && time / 1000000 < YEAR_2096;
    if (time > saturating_add(latest, 86400 * SECOND) ||
        (could_be_microseconds && time + 86400 * SECOND < earliest))
        REPORT(checker, &warning_header_clock, offsetof(struct jitdump_header, timestamp),
               "the header has time %" PRIu64 ", but the loads start at %" PRIu64, time, earliest);
}

static void check_clock(struct checker *checker)
{
    const struct dump *dump = checker->dump;
    if (dump_counts_ticks(dump))
        warnings_add(checker->chosen, &warning_counter_time, dump->path,
                     offsetof(struct jitdump_header, flags), "times are CPU counter ticks");
    uint64_t earliest = UINT64_MAX;
    uint64_t latest = 0;
    bool whole_microseconds = dump->loads.count >= LOADS_THAT_SHOW_A_COARSE_CLOCK;
    ARRAY_FOR_EACH(load, &dump->loads) {
        earliest = min_u64(earliest, load->time);
        latest = max_u64(latest, load->time);
        whole_microseconds &= load->time % 1000 == 0;
    }
    if (!latest || dump_counts_ticks(dump))
        return;
    check_header_time(checker, earliest, latest);
    if (latest / SECOND >= YEAR_2001)
        REPORT(checker, &warning_wall_clock_time, dump->loads.items[0].offset,
               "loads have times up to %" PRIu64 ", which count from 1970", latest);
    if (whole_microseconds && earliest != latest)
        REPORT(checker, &warning_coarse_clock, dump->loads.items[0].offset,
               "all %zu loads have times in whole microseconds", dump->loads.count);
}

static void check_fields(struct checker *checker, const struct dump_record *record)
{
    const char *name = record->load.name;
    uint64_t offset = record->offset;
    if (!*name)
        REPORT(checker, &warning_empty_name, offset, "the load at 0x%" PRIx64 " has no name",
               record->load.address);
    if (!record->time)
        REPORT(checker, &warning_zero_time, offset, "the load of '%.200s' has time 0", name);
    if (record->load.pid != checker->dump->header.pid)
        REPORT(checker, &warning_foreign_pid, offset,
               "the load of '%.200s' has pid %" PRIu32 ", but the header has %" PRIu32, name,
               record->load.pid, checker->dump->header.pid);
    if (record->load.tid > LARGEST_TID)
        REPORT(checker, &warning_invalid_tid, offset, "the load of '%.200s' has tid %" PRIu32, name,
               record->load.tid);
    if (record->load.vma != record->load.address)
        REPORT(checker, &warning_vma_mismatch, offset,
               "'%.200s' has vma 0x%" PRIx64 ", but its code is at 0x%" PRIx64, name,
               record->load.vma, record->load.address);
}

static bool is_same_function(const struct dump_record *a, const struct dump_record *b)
{
    return a->load.code_size == b->load.code_size && strcmp(a->load.name, b->load.name) == 0 &&
           memcmp(record_load_code(a), record_load_code(b), (size_t)a->load.code_size) == 0;
}

/* Returns whether its time was reported. */
static bool check_replacement(struct checker *checker, const struct dump_record *record,
                              const struct dump_load *load)
{
    const struct dump *dump = checker->dump;
    if (!load->size)
        return false;
    uint64_t *occupant = number_map_at(&checker->occupants, load->pid, load->address);
    uint64_t before = *occupant;
    *occupant = (uint64_t)(load - dump->loads.items) + 1;
    struct dump_record old;
    if (!before || dump_decode_record(dump, dump->loads.items[before - 1].offset, &old) ||
        old.kind != RECORD_LOAD)
        return false;
    bool too_early = load->time && load->time <= old.time;
    if (!too_early && old.load.tid == record->load.tid)
        return false;
    bool same = is_same_function(&old, record);
    if (same && old.load.tid != record->load.tid)
        warnings_add(checker->chosen, &warning_repeated_load, dump->path, load->offset,
                     "'%.200s' was logged already, at offset %" PRIu64, record->load.name,
                     old.offset);
    if (!same && too_early)
        warnings_add(load->time < old.time ? checker->found : checker->chosen, &warning_time_order,
                     dump->path, load->offset,
                     "'%.200s' is no later than '%.200s', which it replaces", record->load.name,
                     old.load.name);
    return !same && too_early;
}

static void check_order(struct checker *checker, const struct dump_record *record,
                        const struct dump_load *load)
{
    bool reported = check_replacement(checker, record, load);
    if (dump_load_is_stand_in(load)) /* it is logged at once, while code may be backdated */
        return;
    uint64_t *previous = number_map_at(&checker->thread_times, load->pid, record->load.tid);
    if (!reported && load->time && load->time < *previous)
        warnings_add(checker->chosen, &warning_time_order, checker->dump->path, load->offset,
                     "'%.200s' is %" PRIu64 " %s earlier than its thread's previous load",
                     record->load.name, *previous - load->time, dump_time_unit(checker->dump));
    *previous = load->time;
}

static void check_unwind_record(struct checker *checker, const struct dump_load *load,
                                const char *name)
{
    const struct dump *dump = checker->dump;
    struct dump_record record;
    if (!dump_record_at(dump, load->unwind_offset, RECORD_UNWIND, &record))
        return;
    if (record.unwind.mapped_size)
        *ARRAY_PUSH(&checker->mapped) = (struct mapped_data){
            load, saturating_add(saturating_add(load->address, align_up(load->size, 8)),
                                 record.unwind.mapped_size)};
    if (record.unwind.data_size == record.unwind.header_size)
        return;
    if (!record.unwind.header_size)
        REPORT(checker, &warning_unwind_without_header, record.offset,
               "the unwinding data of '%.200s' has no .eh_frame_hdr", name);
    if (record.unwind.mapped_size < record.unwind.data_size)
        warnings_add(checker->chosen, &warning_unwind_unmapped, dump->path, record.offset,
                     "'%.200s' has %" PRIu64 " bytes of unwinding data, and maps %" PRIu64, name,
                     record.unwind.data_size, record.unwind.mapped_size);
}

static void check_loads(struct checker *checker)
{
    const struct dump *dump = checker->dump;
    struct frame_reader *frames = frame_reader_create();
    struct line_table lines = {0};
    struct inline_tree tree = {0};
    ARRAY_FOR_EACH(load, &dump->loads) {
        struct dump_record record;
        if (!dump_record_at(dump, load->offset, RECORD_LOAD, &record))
            continue;
        check_fields(checker, &record);
        check_order(checker, &record, load);
        dump_read_lines(dump, load, &lines, checker->found);
        dump_read_inline_tree(dump, load, &tree, checker->found);
        frames_read(frames, dump, load, dump_is_64_bit(dump), checker->found);
        if (load->unwind_offset)
            check_unwind_record(checker, load, record.load.name);
        dump_release_passed(dump, load);
    }
    inline_tree_free(&tree);
    free(lines.rows.items);
    frame_reader_destroy(frames);
}

static void check_moves(struct checker *checker)
{
    const struct dump *dump = checker->dump;
    struct number_map places = {0}; /* by pid and load: where its last move put it */
    ARRAY_FOR_EACH(move, &dump->moves) {
        if (move->load == NO_INDEX)
            continue;
        const struct dump_load *load = &dump->loads.items[move->load];
        uint64_t *place = number_map_at(&places, move->pid, move->load);
        uint64_t address = *place ? *place : load->address;
        *place = move->new_address;
        if (move->old_address != address)
            REPORT(checker, &warning_stale_move, move->offset,
                   "'%.200s' moves from 0x%" PRIx64 ", but it was at 0x%" PRIx64,
                   dump_load_name(dump, load), move->old_address, address);
        if (!move->time || move->time < load->time)
            REPORT(checker, move->time ? &warning_time_order : &warning_zero_time, move->offset,
                   "'%.200s' moves at time %" PRIu64 ", and was loaded at %" PRIu64,
                   dump_load_name(dump, load), move->time, load->time);
    }
    number_map_free(&places);
}

static void check_removals(struct checker *checker)
{
    const struct dump *dump = checker->dump;
    ARRAY_FOR_EACH(removal, &dump->removals) {
        const struct dump_load *load = &dump->loads.items[removal->load];
        if (removal->time < load->time)
            REPORT(checker, &warning_time_order, removal->offset,
                   "'%.200s' is removed at time %" PRIu64 ", and was loaded at %" PRIu64,
                   dump_load_name(dump, load), removal->time, load->time);
    }
}

static int compare_places(const void *first, const void *second)
{
    const struct number_map_entry *a = first;
    const struct number_map_entry *b = second;
    return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->second, b->second);
}

/* For each load, the offset of the record that first takes it from its address. Free it. */
static uint64_t *find_departures(const struct dump *dump)
{
    uint64_t *departures = memory_resize(NULL, dump->loads.count, sizeof *departures);
    memset(departures, 0xff, dump->loads.count * sizeof *departures);
    ARRAY_FOR_EACH(removal, &dump->removals)
        departures[removal->load] = removal->offset;
    ARRAY_FOR_EACH(move, &dump->moves)
        if (move->load != NO_INDEX)
            departures[move->load] = min_u64(departures[move->load], move->offset);
    return departures;
}

/* Sorts the occupants, which leaves them of no use as a map. */
static void check_overlaps(struct checker *checker)
{
    const struct dump *dump = checker->dump;
    if (!checker->mapped.count)
        return;
    ARRAY_SORT(&checker->occupants.entries, compare_places);
    const struct number_map_entry *places = checker->occupants.entries.items;
    size_t count = checker->occupants.entries.count;
    uint64_t *departures = find_departures(dump);
    ARRAY_FOR_EACH(data, &checker->mapped) {
        struct number_map_entry end = {data->load->pid, data->load->address + data->load->size, 0};
        size_t next = COUNT_PASSING(count, i, compare_places(&places[i], &end) < 0);
        if (next == count || places[next].first != end.first || places[next].second >= data->end)
            continue;
        size_t neighbour = (size_t)places[next].value - 1;
        if (departures[neighbour] > data->load->offset &&
            departures[data->load - dump->loads.items] > dump->loads.items[neighbour].offset)
            REPORT(checker, &warning_unwind_overlap, data->load->unwind_offset,
                   "the unwinding data of '%.200s' is mapped over '%.200s' at 0x%" PRIx64,
                   dump_load_name(dump, data->load),
                   dump_load_name(dump, &dump->loads.items[neighbour]), places[next].second);
    }
    free(departures);
}

static void check_entry_counts(struct checker *checker)
{
    struct entry_counts counts = {0};
    dump_read_entry_counts(checker->dump, &counts);
    ARRAY_FOR_EACH(count, &counts.list)
        if (!count->load && count->code_index != JITDUMP_NO_CODE_INDEX)
            REPORT(checker, &warning_unknown_count, count->offset,
                   "an entry count has code index %" PRIu64 ", which names no load",
                   count->code_index);
    free(counts.list.items);
}

void check_conformance(const struct dump *dump, struct findings *findings)
{
    struct checker checker = {
        .dump = dump,
        .found = &findings->counted,
        .chosen = dump->producer ? &findings->allowed : &findings->counted,
    };
    warnings_merge(checker.found, &dump->warnings);
    if (!dump->header.elf_machine || dump->header.elf_machine > UINT16_MAX)
        REPORT(&checker, &warning_no_machine, offsetof(struct jitdump_header, elf_machine),
               "the header has the ELF machine %" PRIu32, dump->header.elf_machine);
    check_file_name(&checker);
    check_clock(&checker);
    check_loads(&checker);
    check_moves(&checker);
    check_removals(&checker);
    check_overlaps(&checker);
    check_entry_counts(&checker);
    number_map_free(&checker.occupants);
    number_map_free(&checker.thread_times);
    free(checker.mapped.items);
}
