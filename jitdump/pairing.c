#include "jitdump/pairing.h"

#include <inttypes.h>

#include "jitdump/warning_kinds.h"

/* Where damage took the load, the damage has been reported instead. */
static void report_unpaired(struct pairing *pairing, uint64_t offset)
{
    struct dump_record record;
    if (!offset || offset < pairing->damage_end)
        return;
    dump_decode_record(pairing->dump, offset, &record);
    warnings_add(&pairing->dump->warnings, &warning_unpaired_record, pairing->dump->path, offset,
                 "no load takes this %s record", record_kind_names[record.kind]);
}

static uint64_t take(struct waiting *waiting, uint64_t address)
{
    uint64_t *place = waiting->newest_offset && waiting->newest_address == address
                          ? &waiting->newest_offset
                      : waiting->older.entries.count ? number_map_find(&waiting->older, address, 0)
                                                     : NULL;
    uint64_t offset = place ? *place : 0;
    if (place)
        *place = 0;
    return offset;
}

static void hold(struct pairing *pairing, struct waiting *waiting, uint64_t address,
                 uint64_t offset)
{
    report_unpaired(pairing, take(waiting, address));
    if (waiting->newest_offset)
        *number_map_at(&waiting->older, waiting->newest_address, 0) = waiting->newest_offset;
    waiting->newest_offset = offset;
    waiting->newest_address = address;
}

void pairing_hold(struct pairing *pairing, const struct dump_record *record)
{
    const struct dump *dump = pairing->dump;
    if (record->kind == RECORD_UNWIND) {
        report_unpaired(pairing, pairing->unwind_offset);
        pairing->unwind_offset = record->offset;
    } else if (record->kind == RECORD_INLINE_TREE) {
        hold(pairing, &pairing->inline_trees, record->inline_tree.address, record->offset);
    } else {
        hold(pairing, &pairing->debug, record->debug.address, record->offset);
        pairing->debug_count++;
        if (dump->loads.count && ARRAY_LAST(&dump->loads)->address == record->debug.address)
            *ARRAY_PUSH(&pairing->trailing) =
                (struct trailing_debug){record->offset, dump->loads.count - 1};
    }
}

static uint64_t unless_before_damage(const struct pairing *pairing, uint64_t offset)
{
    return offset >= pairing->damage_end ? offset : 0;
}

static void report_order(struct pairing *pairing, const struct dump_load *load, const char *where)
{
    warnings_add(&pairing->dump->warnings, &warning_debug_order, pairing->dump->path,
                 load->debug_offset, "the debug record of '%.200s' %s its load",
                 dump_load_name(pairing->dump, load), where);
}

void pairing_attach(struct pairing *pairing)
{
    struct dump *dump = pairing->dump;
    struct dump_load *load = ARRAY_LAST(&dump->loads);
    uint64_t newest_debug = pairing->debug.newest_offset;
    load->unwind_offset = unless_before_damage(pairing, pairing->unwind_offset);
    pairing->unwind_offset = 0;
    load->inline_offset =
        unless_before_damage(pairing, take(&pairing->inline_trees, load->address));
    load->debug_offset = unless_before_damage(pairing, take(&pairing->debug, load->address));
    if (!load->debug_offset)
        return;
    if (load->debug_offset != newest_debug ||
        (dump->loads.count > 1 && load[-1].offset > load->debug_offset))
        report_order(pairing, load, "is not the last one before");
    bias_evidence_add(&pairing->bias, dump, load);
}

static bool is_waiting(const struct waiting *waiting, uint64_t address, uint64_t offset)
{
    const uint64_t *older = number_map_find(&waiting->older, address, 0);
    return waiting->newest_offset == offset || (older && *older == offset);
}

/*
 * A debug record that no later load took may describe the load just before it. If all follow a
 * load in that way, that is the runtime's habit, and those taken at a reused address were mistaken.
 */
static void attach_trailing(struct pairing *pairing)
{
    struct dump *dump = pairing->dump;
    if (!pairing->trailing.count)
        return;
    const struct trailing_debug *last = ARRAY_LAST(&pairing->trailing);
    bool habit = pairing->trailing.count == pairing->debug_count && !pairing->damage_end &&
                 is_waiting(&pairing->debug, dump->loads.items[last->load].address, last->offset);
    if (habit)
        ARRAY_FOR_EACH(load, &dump->loads)
            load->debug_offset = 0;
    ARRAY_FOR_EACH(debug, &pairing->trailing) {
        struct dump_load *load = &dump->loads.items[debug->load];
        bool waiting = is_waiting(&pairing->debug, load->address, debug->offset);
        if (load->debug_offset || debug->offset < pairing->damage_end || !(habit || waiting))
            continue;
        if (waiting)
            take(&pairing->debug, load->address);
        load->debug_offset = debug->offset;
        report_order(pairing, load, "comes after");
        bias_evidence_add(&pairing->bias, dump, load);
    }
}

static void give_up(struct pairing *pairing, struct waiting *waiting)
{
    ARRAY_FOR_EACH(entry, &waiting->older.entries)
        report_unpaired(pairing, entry->value);
    report_unpaired(pairing, waiting->newest_offset);
    number_map_free(&waiting->older);
}

void pairing_finish(struct pairing *pairing)
{
    attach_trailing(pairing);
    give_up(pairing, &pairing->debug);
    give_up(pairing, &pairing->inline_trees);
    report_unpaired(pairing, pairing->unwind_offset);
    free(pairing->trailing.items);
}
