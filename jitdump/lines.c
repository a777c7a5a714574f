#include "jitdump/lines.h"

#include <inttypes.h>

#include "base/sort.h"
#include "jitdump/object/functions.h"
#include "jitdump/v8_functions.h"
#include "jitdump/v8_lines.h"
#include "jitdump/warning_kinds.h"

/* Erlang gives a function's first line at the start of the prologue, which it logs apart. */
#define PROLOGUE_REACH 64

struct faults {
    uint64_t outside;
    int64_t first_outside; /* its distance from the start of the code */
    bool unsorted;
    bool misplaced;
};

static struct line_row row_for(const struct debug_entry *entry, uint32_t offset)
{
    if (entry->line <= 0 || entry->file_is_lost)
        return (struct line_row){.offset = offset, .file = ""};
    return (struct line_row){offset, (uint32_t)entry->line,
                             entry->column > 0 ? (uint32_t)entry->column : 0,
                             *entry->file ? entry->file : UNKNOWN_FILE};
}

static void sort_stably(struct line_table *table)
{
    size_t count = table->rows.count;
    struct line_row *before = memory_copy(table->rows.items, count * sizeof *before);
    struct keyed *order = memory_resize(NULL, count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed){before[i].offset, i};
    sort_keyed(order, count);
    for (size_t i = 0; i < count; i++)
        table->rows.items[i] = before[order[i].value];
    free(order);
    free(before);
}

/* Of several entries at one address, only the last covers any code. */
static void drop_empty_rows(struct line_table *table)
{
    size_t kept = 0;
    ARRAY_FOR_EACH(row, &table->rows) {
        kept -= kept && table->rows.items[kept - 1].offset == row->offset;
        table->rows.items[kept++] = *row;
    }
    table->rows.count = kept;
}

static void collect_rows(const debug_entries *entries, uint64_t start, uint32_t size,
                         struct line_table *table, struct faults *faults)
{
    struct line_row prologue = {0};
    int64_t prologue_distance = -PROLOGUE_REACH;
    ARRAY_FOR_EACH(entry, entries) {
        int64_t distance = (int64_t)(entry->address - start);
        if (distance >= 0 && distance < size) {
            faults->unsorted |= table->rows.count && ARRAY_LAST(&table->rows)->offset > distance;
            *ARRAY_PUSH(&table->rows) = row_for(entry, (uint32_t)distance);
        } else if (distance != size && !faults->outside++) {
            faults->first_outside = distance;
        }
        if (distance < 0 && distance >= prologue_distance) {
            prologue = row_for(entry, 0);
            prologue_distance = distance;
        }
    }
    if (faults->unsorted)
        sort_stably(table);
    if (prologue.line && size) {
        ARRAY_RESERVE(&table->rows, 1);
        memmove(table->rows.items + 1, table->rows.items, table->rows.count++ * sizeof prologue);
        table->rows.items[0] = prologue;
    }
    drop_empty_rows(table);
}

static void report_faults(const struct debug_reader *reader, const struct dump_load *load,
                          const struct faults *faults, struct warnings *warnings)
{
    const struct {
        bool found;
        const struct warning_kind *kind;
        const char *what;
    } findings[] = {
        {reader->incomplete, &warning_damaged_lines, "are fewer than their record claims"},
        {reader->saw_lost_name, &warning_lost_file_name, "have a file name that is overwritten"},
        {reader->saw_recovered_name, &warning_damaged_file_name,
         "have a file name that starts with garbage"},
        {reader->saw_shorthand, &warning_same_file_shorthand, "use FF 00 for the same file again"},
        {faults->misplaced, &warning_misplaced_lines, "have the wrong file or address"},
        {faults->unsorted, &warning_unsorted_lines, "are not in the order of their addresses"},
    };
    const char *path = reader->dump->path;
    for (size_t i = 0; i < LENGTH_OF(findings); i++)
        if (findings[i].found)
            warnings_add(warnings, findings[i].kind, path, load->debug_offset,
                         "the line entries of '%.200s' %s", reader->function_name,
                         findings[i].what);
    if (faults->outside)
        warnings_add(warnings, &warning_line_outside_code, path, load->debug_offset,
                     "'%.200s' has %" PRIu32 " bytes of code but a line entry at %+" PRId64
                     " (%" PRIu64 " outside it in all)",
                     reader->function_name, load->size, faults->first_outside, faults->outside);
}

static void read_lines(const struct dump *dump, const struct dump_load *load,
                       struct line_table *table, struct inline_tree *tree, bool repairs_v8,
                       struct warnings *warnings)
{
    struct debug_reader reader;
    debug_entries entries = {0};
    debug_entries_read(&reader, dump, load, &entries);
    struct faults faults = {.misplaced = repairs_v8 && dump_is_from_v8(dump) &&
                                         v8_lines_repair(dump, load, &entries, tree)};
    table->rows.count = 0;
    collect_rows(&entries, load->address + dump->line_bias, load->size, table, &faults);
    free(entries.items);
    if (!load->debug_offset)
        object_read_lines(dump, load, table, warnings);
    if (warnings)
        report_faults(&reader, load, &faults, warnings);
}

void dump_prepare_lines(const struct dump *dump)
{
    if (dump_is_from_v8(dump))
        v8_functions_of(dump);
}

void dump_read_lines(const struct dump *dump, const struct dump_load *load,
                     struct line_table *table, struct warnings *warnings)
{
    read_lines(dump, load, table, NULL, true, warnings);
}

void dump_read_logged_lines(const struct dump *dump, const struct dump_load *load,
                            struct line_table *table, struct warnings *warnings)
{
    read_lines(dump, load, table, NULL, false, warnings);
}

void dump_read_source(const struct dump *dump, const struct dump_load *load,
                      struct line_table *table, struct inline_tree *tree, struct warnings *warnings)
{
    dump_read_inline_tree(dump, load, tree, warnings);
    struct inline_tree *to_recover = dump_is_from_v8(dump) && !load->inline_offset ? tree : NULL;
    if (table) {
        read_lines(dump, load, table, to_recover, true, warnings);
    } else if (to_recover) {
        struct line_table unwanted = {0};
        read_lines(dump, load, &unwanted, to_recover, true, NULL);
        free(unwanted.rows.items);
    }
}
