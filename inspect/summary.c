#include "inspect/summary.h"

#include "analysis/target.h"
#include "base/number_map.h"
#include "jitdump/inline_tree.h"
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
    size_t moves_done = 0;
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
        uint64_t *occupant = number_map_at(&occupants, load->pid, load->address);
        if (*occupant && is_same_code(dump, &dump->loads.items[*occupant - 1], load))
            repeated[*occupant - 1] = true;
        *occupant = i + 1;
    }
    number_map_free(&occupants);
}

void summary_add_dump(struct summary *summary, const struct name_rules *rules,
                      const struct dump *dump, enum repeats repeats, struct warnings *warnings)
{
    bool *repeated = memory_zeroed(dump->loads.count, sizeof *repeated);
    if (repeats == MERGE_REPEATS)
        mark_repeated(dump, repeated);
    struct inline_tree tree = {0};
    struct frame_reader *frames = frame_reader_create();
    struct line_table lines = {0};
    table_reserve(&summary->names.table, dump->loads.count);
    ARRAY_FOR_EACH(load, &dump->loads) {
        const char *name = dump_load_name(dump, load);
        string_set_prefetch(&summary->names, name);
        dump_read_lines(dump, load, &lines, warnings);
        dump_read_inline_tree(dump, load, &tree, warnings);
        struct code_totals one = {
            .loads = 1,
            .bytes = load->size,
            .largest = load->size,
            .with_lines = has_a_line(&lines),
            .with_unwinding =
                frames_read(frames, dump, load, dump_is_64_bit(dump), warnings).count > 0,
            .with_inline_trees = tree.ranges.count > 0,
        };
        if (!repeated[load - dump->loads.items])
            summary_add(summary, rules, name, &one);
        dump_release_passed(dump, load);
    }
    free(repeated);
    inline_tree_free(&tree);
    free(lines.rows.items);
    frame_reader_destroy(frames);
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
