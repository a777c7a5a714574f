#include "inspect/summary.h"

#include "analysis/target.h"
#include "base/number_map.h"
#include "jitdump/inline_tree.h"
#include "jitdump/kinship.h"
#include "jitdump/lines.h"
#include "unwind/frames.h"

static void add_totals(struct code_totals *sum, const struct code_totals *more)
{
    sum->loads = saturating_add(sum->loads, more->loads);
    sum->bytes = saturating_add(sum->bytes, more->bytes);
    sum->largest = max_u64(sum->largest, more->largest);
    sum->with_lines = saturating_add(sum->with_lines, more->with_lines);
    sum->with_unwinding = saturating_add(sum->with_unwinding, more->with_unwinding);
    sum->with_inline_trees = saturating_add(sum->with_inline_trees, more->with_inline_trees);
    sum->dump_count += sum->last_dump != more->last_dump;
    sum->last_dump = more->last_dump;
}

void summary_add(struct summary *summary, const struct name_rules *rules, const char *name,
                 const struct code_totals *totals)
{
    name = patterns_strip(&rules->strip, name, &summary->scratch);
    if (patterns_match(&rules->ignore, name))
        return;
    uint32_t number = string_set_add(&summary->names, name);
    if (number == summary->functions.count)
        *ARRAY_PUSH(&summary->functions) = (struct code_totals){0};
    add_totals(&summary->functions.items[number], totals);
    add_totals(&summary->total, totals);
}

static bool has_a_line(const struct line_table *table)
{
    ARRAY_FOR_EACH(row, &table->rows)
        if (row->line)
            return true;
    return false;
}

static bool is_same_code(const struct dump *dump, const struct dump_load *a,
                         const struct dump_load *b)
{
    return a->size == b->size && strcmp(dump_load_name(dump, a), dump_load_name(dump, b)) == 0 &&
           memcmp(dump_load_code(dump, a), dump_load_code(dump, b), a->size) == 0;
}

/* Marks each load that a later one repeats. The later one counts, as its lines are those in use. */
static void mark_repeated(const struct dump *dump, bool *repeated)
{
    struct number_map occupants = {0}; /* by pid and address: a load's number plus one */
    size_t moves_done = 0, removals_done = 0;
    for (size_t i = 0; i < dump->loads.count; i++) {
        const struct dump_load *load = &dump->loads.items[i];
        while (moves_done < dump->moves.count &&
               dump->moves.items[moves_done].offset < load->offset) {
            const struct dump_move *move = &dump->moves.items[moves_done++];
            if (move->load == NO_INDEX)
                continue;
            *number_map_at(&occupants, move->pid, move->old_address) = 0;
            *number_map_at(&occupants, move->pid, move->new_address) = move->load + 1;
        }
        while (removals_done < dump->removals.count &&
               dump->removals.items[removals_done].offset < load->offset) {
            const struct dump_removal *removal = &dump->removals.items[removals_done++];
            uint64_t *place = number_map_at(&occupants, dump->header.pid, removal->address);
            *place = *place == removal->load + 1 ? 0 : *place;
        }
        uint64_t *occupant = number_map_at(&occupants, load->pid, load->address);
        const struct dump_load *old = *occupant ? &dump->loads.items[*occupant - 1] : NULL;
        if (old && dump_starts_function(dump, load) && !dump_kinship_of(dump, old).is_part &&
            is_same_code(dump, old, load))
            repeated[dump_kinship_of(dump, old).function] = true;
        *occupant = i + 1;
    }
    number_map_free(&occupants);
}

struct load_reader {
    const struct dump *dump;
    enum counting counting;
    struct warnings *warnings;
    struct inline_tree tree;
    struct frame_reader *frames;
    struct line_table lines;
};

static void add_range(struct load_reader *reader, const struct dump_load *load,
                      struct code_totals *function)
{
    const struct dump *dump = reader->dump;
    if (reader->counting == AS_IN_VERSION_1)
        dump_read_logged_lines(dump, load, &reader->lines, reader->warnings);
    else
        dump_read_lines(dump, load, &reader->lines, reader->warnings);
    dump_read_inline_tree(dump, load, &reader->tree, reader->warnings);
    function->bytes += load->size;
    function->with_lines |= has_a_line(&reader->lines);
    function->with_unwinding |=
        frames_read(reader->frames, dump, load, dump_is_64_bit(dump), reader->warnings).count > 0;
    function->with_inline_trees |= reader->tree.ranges.count > 0;
    dump_release_passed(dump, load);
}

/* By a function's first load, what its later loads add. NULL if the dump has no such loads. */
static struct code_totals *total_later_ranges(struct load_reader *reader)
{
    const struct dump *dump = reader->dump;
    if (!dump->kinships.count)
        return NULL;
    struct code_totals *totals = memory_zeroed(dump->loads.count, sizeof *totals);
    ARRAY_FOR_EACH(load, &dump->loads) {
        struct dump_kinship kinship = dump_kinship_of(dump, load);
        if (!kinship.is_patched && !dump_starts_function(dump, load))
            add_range(reader, load, &totals[kinship.function]);
    }
    return totals;
}

static void add_dump(struct summary *summary, const struct name_rules *rules,
                     const struct run_dump *one, uint32_t number, enum counting counting,
                     struct warnings *warnings)
{
    const struct dump *dump = one->dump;
    bool *repeated = memory_zeroed(dump->loads.count, sizeof *repeated);
    if (counting == MERGE_REPEATS)
        mark_repeated(dump, repeated);
    struct load_reader reader = {
        .dump = dump, .counting = counting, .warnings = warnings, .frames = frame_reader_create()};
    struct code_totals *later = total_later_ranges(&reader);
    table_reserve(&summary->names.table, dump->loads.count);
    for (size_t i = one->inherited_loads; i < dump->loads.count; i++) {
        const struct dump_load *load = &dump->loads.items[i];
        if (!dump_starts_function(dump, load) || dump_load_is_stand_in(load))
            continue;
        const char *name = dump_function_name(dump, load);
        string_set_prefetch(&summary->names, name);
        struct code_totals function = later ? later[i] : (struct code_totals){0};
        if (!dump_kinship_of(dump, load).is_patched)
            add_range(&reader, load, &function);
        function.loads = 1;
        function.largest = function.bytes;
        function.last_dump = number;
        if (!repeated[i])
            summary_add(summary, rules, name, &function);
    }
    free(later);
    free(repeated);
    inline_tree_free(&reader.tree);
    free(reader.lines.rows.items);
    frame_reader_destroy(reader.frames);
}

void summary_add_run(struct summary *summary, const struct name_rules *rules,
                     const struct run_dumps *run, enum counting counting, struct warnings *warnings)
{
    for (uint32_t i = 0; i < run->list.count; i++)
        add_dump(summary, rules, &run->list.items[i], i + 1, counting, warnings);
}

void summary_free(struct summary *summary)
{
    string_set_free(&summary->names);
    free(summary->functions.items);
    free(summary->scratch.items);
    *summary = (struct summary){0};
}

void json_code_totals(struct json *json, const struct summary *summary,
                      const struct code_totals *totals)
{
    json_unsigned(json, "loads", totals->loads);
    json_unsigned(json, "code_bytes", totals->bytes);
    json_unsigned(json, "largest_size", totals->largest);
    json_unsigned(json, "with_lines", totals->with_lines);
    json_unsigned(json, "with_unwinding", totals->with_unwinding);
    if (summary->inlining_unknown)
        json_string(json, "with_inline_trees", NULL);
    else
        json_unsigned(json, "with_inline_trees", totals->with_inline_trees);
}
