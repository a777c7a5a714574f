#include "inspect/summary.h"

#include "inject/frames.h"
#include "inject/target.h"
#include "jitdump/lines.h"

static void add_totals(struct code_totals *sum, const struct code_totals *more)
{
    sum->loads = saturating_add(sum->loads, more->loads);
    sum->bytes = saturating_add(sum->bytes, more->bytes);
    sum->largest = max_u64(sum->largest, more->largest);
    sum->with_lines = saturating_add(sum->with_lines, more->with_lines);
    sum->with_unwinding = saturating_add(sum->with_unwinding, more->with_unwinding);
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

void summary_add_dump(struct summary *summary, const struct name_rules *rules,
                      const struct dump *dump, struct warnings *warnings)
{
    struct frame_reader *frames = frame_reader_create();
    struct line_table lines = {0};
    table_reserve(&summary->names.table, dump->loads.count);
    ARRAY_FOR_EACH(load, &dump->loads) {
        const char *name = dump_load_name(dump, load);
        string_set_prefetch(&summary->names, name);
        dump_read_lines(dump, load, &lines, warnings);
        struct code_totals one = {
            .loads = 1,
            .bytes = load->size,
            .largest = load->size,
            .with_lines = has_a_line(&lines),
            .with_unwinding =
                frames_read(frames, dump, load, dump_is_64_bit(dump), warnings).count > 0,
        };
        summary_add(summary, rules, name, &one);
        dump_release_passed(dump, load);
    }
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

void json_code_totals(struct json *json, const struct code_totals *totals)
{
    json_unsigned(json, "loads", totals->loads);
    json_unsigned(json, "code_bytes", totals->bytes);
    json_unsigned(json, "largest_size", totals->largest);
    json_unsigned(json, "with_lines", totals->with_lines);
    json_unsigned(json, "with_unwinding", totals->with_unwinding);
}
