/* A comparison as text, Markdown or JSON. */
#include <inttypes.h>

#include "base/text.h"
#include "inspect/diff.h"

#define CELL_SIZE 96

struct total_row {
    const char *label;
    uint64_t old, new;
};

#define TOTAL_ROWS 6

/* Returns how many rows there are. */
static size_t list_totals(const struct diff *diff, struct total_row rows[TOTAL_ROWS])
{
    const struct code_totals *old = &diff->old->total;
    const struct code_totals *new = &diff->new->total;
    rows[0] = (struct total_row){"code bytes", old->bytes, new->bytes};
    rows[1] =
        (struct total_row){"functions", diff->old->functions.count, diff->new->functions.count};
    rows[2] = (struct total_row){"loads", old->loads, new->loads};
    rows[3] = (struct total_row){"with lines", old->with_lines, new->with_lines};
    rows[4] = (struct total_row){"with unwinding", old->with_unwinding, new->with_unwinding};
    rows[5] = (struct total_row){"with inlining", old->with_inline_trees, new->with_inline_trees};
    return diff_compares_inlining(diff) ? TOTAL_ROWS : TOTAL_ROWS - 1;
}

static const char *format_growth(char cell[CELL_SIZE], uint64_t old, uint64_t new)
{
    if (old == new || !old)
        return old == new ? "0%" : "new";
    snprintf(cell, CELL_SIZE, "%+.1f%%", growth_percent(old, new));
    return cell;
}

/* The cells of one function's row. */
struct cells {
    char changes[CELL_SIZE], sizes[CELL_SIZE], loads[CELL_SIZE], growth_text[CELL_SIZE];
    const char *growth;
};

static void fill_cells(struct cells *cells, const struct changed_function *function)
{
    int used = 0;
    for (unsigned change = 0; change < CHANGE_COUNT; change++)
        if (function->changes >> change & 1)
            used += snprintf(cells->changes + used, CELL_SIZE - (size_t)used, "%s%s",
                             used ? ", " : "", change_names[change]);
    snprintf(cells->sizes, CELL_SIZE, "%" PRIu64 " -> %" PRIu64, function->old_size,
             function->new_size);
    snprintf(cells->loads, CELL_SIZE, "%" PRIu64 " -> %" PRIu64,
             function->old ? function->old->loads : 0, function->new ? function->new->loads : 0);
    cells->growth = format_growth(cells->growth_text, function->old_size, function->new_size);
}

static bool totals_differ(const struct diff *diff)
{
    struct code_totals old = diff->old->total;
    if (!diff_compares_inlining(diff))
        old.with_inline_trees = diff->new->total.with_inline_trees;
    return memcmp(&old, &diff->new->total, offsetof(struct code_totals, dump_count)) != 0;
}

static void print_counts(const struct diff *diff, FILE *out)
{
    const char *separator = "Functions: ";
    for (unsigned change = 0; change < CHANGE_COUNT; change++)
        if (diff->counts[change]) {
            fprintf(out, "%s%" PRIu64 " %s", separator, diff->counts[change], change_names[change]);
            separator = ", ";
        }
    if (diff->changed)
        fputs(".\n", out);
    else
        fputs(totals_differ(diff) ? "Only the totals differ.\n" : "No difference.\n", out);
    if (!diff_compares_inlining(diff) && diff->limits.forbidden >> CHANGE_INLINING_LOST & 1)
        fputs("Inlining was not compared: save the baseline again, so that it has that.\n", out);
}

static void print_failures(const struct diff *diff, const char *prefix, FILE *out)
{
    char cell[CELL_SIZE];
    if (diff->nothing_logged)
        fprintf(out, "%sthe new run logged no function to compare.\n", prefix);
    if (diff->total_over_limit)
        fprintf(out, "%sthe code as a whole grew (%s) past the limit of %g%%.\n", prefix,
                format_growth(cell, diff->old->total.bytes, diff->new->total.bytes),
                diff->limits.total_growth);
    if (diff->functions_over_limit)
        fprintf(out, "%s%" PRIu64 " function%s went past a limit.\n", prefix,
                diff->functions_over_limit, plural(diff->functions_over_limit));
}

void diff_print(const struct diff *diff, FILE *out)
{
    struct total_row rows[TOTAL_ROWS];
    char cell[CELL_SIZE];
    size_t row_count = list_totals(diff, rows);
    fprintf(out, "%-15s %12s %12s %9s\n", "", "old", "new", "change");
    for (size_t i = 0; i < row_count; i++)
        fprintf(out, "%-15s %12" PRIu64 " %12" PRIu64 " %9s\n", rows[i].label, rows[i].old,
                rows[i].new, format_growth(cell, rows[i].old, rows[i].new));
    size_t shown = diff->functions.count;
    if (shown)
        fprintf(out, "\n%-4s %-18s %18s %9s %10s  name\n", "", "", "bytes", "change", "loads");
    for (size_t i = 0; i < shown; i++) {
        const struct changed_function *function = &diff->functions.items[i];
        struct cells cells;
        fill_cells(&cells, function);
        fprintf(out, "%-4s %-18s %18s %9s %10s  ", function->over_limit ? "FAIL" : "",
                cells.changes, cells.sizes, cells.growth, cells.loads);
        text_print_plain(out, function->name);
        putc('\n', out);
    }
    if (shown < diff->changed)
        fprintf(out, "     (and %zu more; --top 0 lists all)\n", diff->changed - shown);
    putc('\n', out);
    print_counts(diff, out);
    print_failures(diff, "Failed: ", out);
}

void diff_print_markdown(const struct diff *diff, FILE *out)
{
    struct total_row rows[TOTAL_ROWS];
    char cell[CELL_SIZE];
    size_t row_count = list_totals(diff, rows);
    fprintf(out, "### Generated code: %s\n\n", diff_passed(diff) ? "passed" : "failed");
    print_failures(diff, "- **Failed:** ", out);
    fputs("- ", out);
    print_counts(diff, out);
    fputs("\n| | Old | New | Change |\n|---|--:|--:|--:|\n", out);
    for (size_t i = 0; i < row_count; i++)
        fprintf(out, "| %s | %" PRIu64 " | %" PRIu64 " | %s |\n", rows[i].label, rows[i].old,
                rows[i].new, format_growth(cell, rows[i].old, rows[i].new));
    size_t shown = (size_t)min_u64(diff->functions.count, diff->top);
    if (shown)
        fputs("\n| Function | What | Bytes | Change | Loads |\n|---|---|--:|--:|--:|\n", out);
    for (size_t i = 0; i < shown; i++) {
        const struct changed_function *function = &diff->functions.items[i];
        struct cells cells;
        fill_cells(&cells, function);
        fputs("| ", out);
        text_print_markdown(out, function->name);
        fprintf(out, " | %s%s | %s | %s | %s |\n", function->over_limit ? "**Failed:** " : "",
                cells.changes, cells.sizes, cells.growth, cells.loads);
    }
    if (shown < diff->changed)
        fprintf(out, "\nAnd %zu more.\n", diff->changed - shown);
}

static void json_side(struct json *json, const char *key, const struct code_totals *totals,
                      const struct summary *summary)
{
    if (!totals) {
        json_string(json, key, NULL);
        return;
    }
    json_begin_object(json, key);
    json_code_totals(json, summary, totals);
    if (totals == &summary->total)
        json_unsigned(json, "functions", summary->functions.count);
    json_end_object(json);
}

void diff_json(const struct diff *diff, struct json *json)
{
    json_side(json, "old", &diff->old->total, diff->old);
    json_side(json, "new", &diff->new->total, diff->new);
    json_real(json, "growth_percent",
              growth_percent(diff->old->total.bytes, diff->new->total.bytes));
    json_bool(json, "total_over_limit", diff->total_over_limit);
    json_bool(json, "nothing_logged", diff->nothing_logged);
    json_begin_object(json, "counts");
    for (unsigned change = 0; change < CHANGE_COUNT; change++)
        json_unsigned(json, change_names[change], diff->counts[change]);
    json_end_object(json);
    json_begin_array(json, "functions");
    ARRAY_FOR_EACH(function, &diff->functions) {
        json_begin_object(json, NULL);
        json_string(json, "name", function->name);
        json_begin_array(json, "changes");
        for (unsigned change = 0; change < CHANGE_COUNT; change++)
            if (function->changes >> change & 1)
                json_string(json, NULL, change_names[change]);
        json_end_array(json);
        json_bool(json, "over_limit", function->over_limit);
        json_real(json, "growth_percent", growth_percent(function->old_size, function->new_size));
        json_side(json, "old", function->old, diff->old);
        json_side(json, "new", function->new, diff->new);
        json_end_object(json);
    }
    json_end_array(json);
}
