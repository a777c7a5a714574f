#include <inttypes.h>
#include <math.h>

#include "base/files/file.h"
#include "base/text.h"
#include "report/compare/output.h"
#include "report/definitions.h"

#define CELL_SIZE 32

typedef void text_printer(FILE *out, const char *text);

struct cell {
    char text[CELL_SIZE];
};

struct cells {
    struct cell change, percent, before, after, noise;
    const char *mark;
};

static struct cell amount_cell(const struct comparison *comparison, const char *sign, double amount)
{
    struct cell cell;
    if (!comparison->profiles[AFTER]->period_is_time)
        snprintf(cell.text, CELL_SIZE, "%s%.0f", sign, amount);
    else if (amount < 10 * SECOND)
        snprintf(cell.text, CELL_SIZE, "%s%.1f ms", sign, amount / MILLISECOND);
    else
        snprintf(cell.text, CELL_SIZE, "%s%.2f s", sign, amount / SECOND);
    return cell;
}

static struct cells cells_of(const struct comparison *comparison,
                             const struct difference *difference)
{
    const struct cost *costs = difference->costs;
    struct cells cells = {
        .change =
            amount_cell(comparison, difference->change < 0 ? "-" : "+", fabs(difference->change)),
        .before = amount_cell(comparison, "", (double)costs[BEFORE].period),
        .after = amount_cell(comparison, "", (double)costs[AFTER].period),
        .noise = amount_cell(comparison, "", difference->noise),
        .mark = is_within_noise(difference) ? "~" : "",
    };
    if (costs[BEFORE].period)
        snprintf(cells.percent.text, CELL_SIZE, "%+.1f%%", change_percent(difference));
    return cells;
}

/* Its file and line, or else its binary: as they are now, or else as they were. Free the result. */
static char *where_is(const struct comparison *comparison, const struct changed_cost *row)
{
    if (row->is_chore)
        return string_copy("the runtime");
    enum side side = row->definitions[AFTER] == NO_INDEX ? BEFORE : AFTER;
    const struct profile *profile = comparison->profiles[side];
    const struct definition *definition = &profile->definitions.items[row->definitions[side]];
    if (definition_place(definition) == NO_PLACE)
        return string_copy(
            path_base(profile_text(profile, profile->modules.items[definition->module].path)));
    if (row->is_pooled)
        return string_copy(
            profile_text(profile, profile->places.items[definition_place(definition)].file));
    return definition_source(profile, definition);
}

static void print_function(FILE *out, const struct comparison *comparison,
                           const struct changed_cost *row, text_printer *print, const char *gap)
{
    print(out, row->name);
    if (row->mostly_in) {
        fputs(", mostly in ", out);
        print(out, row->mostly_in);
    }
    fputs(gap, out);
    char *where = where_is(comparison, row);
    print(out, where);
    free(where);
    if (row->is_pooled)
        fputs(" (several, not told apart)", out);
}

static void print_runs(FILE *out, const struct compare_view *view, const char *bullet,
                       text_printer *print)
{
    const struct comparison *comparison = view->comparison;
    struct cells cells = cells_of(comparison, &comparison->whole);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct profile *profile = comparison->profiles[side];
        fprintf(out, "%s%s ", bullet, side == BEFORE ? "Before:" : "After: ");
        print(out, profile_text(profile, profile->title));
        fprintf(out, ", %s in %" PRIu64 " sample%s of ",
                side == BEFORE ? cells.before.text : cells.after.text, profile->total.samples,
                plural(profile->total.samples));
        print(out, profile_text(profile, profile->event));
        putc('\n', out);
    }
    fprintf(out, "%sChange: %s (%s), which is %s the sampling noise of %s\n", bullet,
            cells.change.text, cells.percent.text, *cells.mark ? "within" : "beyond",
            cells.noise.text);
    ARRAY_FOR_EACH(note, &view->levelling->notes)
        fprintf(out, "%s%s\n", bullet, *note);
}

static void print_verdict(FILE *out, const struct compare_view *view)
{
    if (!view->has_limit)
        return;
    double percent = change_percent(&view->comparison->whole);
    if (view->is_over_limit)
        fprintf(out, "\nFailed: the whole got %.1f%% slower, past the limit of %g%%.\n", percent,
                view->limit);
    else if (percent > view->limit)
        fprintf(out,
                "\nPassed: the whole got %.1f%% slower, but noise explains what is past the limit "
                "of %g%%. Longer runs have less noise.\n",
                percent, view->limit);
    else
        fprintf(out, "\nPassed: the whole is within the limit of %g%%.\n", view->limit);
}

static void print_footer(FILE *out, const struct compare_view *view, const char *mark)
{
    size_t hidden = view->comparison->functions.count - view->rows;
    fprintf(out, "\n%s marks a change that sampling noise explains.", mark);
    if (hidden)
        fprintf(out, " --top 0 lists %zu more function%s.", hidden, plural(hidden));
    putc('\n', out);
}

void compare_print(FILE *out, const struct compare_view *view)
{
    const struct comparison *comparison = view->comparison;
    print_runs(out, view, "", text_print_plain);
    fprintf(out, "\n%12s %9s %11s %11s %10s  Function%s\n", "Change", "", "Before", "After",
            "Noise", view->levelling->lacks_callers ? "" : ", with its builtins and native calls");
    for (size_t i = 0; i < view->rows; i++) {
        const struct changed_cost *row = &comparison->functions.items[i];
        struct cells cells = cells_of(comparison, &row->difference);
        fprintf(out, "%1s%11s %9s %11s %11s %10s  ", cells.mark, cells.change.text,
                cells.percent.text, cells.before.text, cells.after.text, cells.noise.text);
        print_function(out, comparison, row, text_print_plain, "  ");
        putc('\n', out);
    }
    print_footer(out, view, "~");
    print_verdict(out, view);
}

void compare_print_markdown(FILE *out, const struct compare_view *view)
{
    const struct comparison *comparison = view->comparison;
    fputs("### Profile comparison\n", out);
    print_verdict(out, view);
    putc('\n', out);
    print_runs(out, view, "- ", text_print_markdown);
    fputs("\n| Function | Where | Change | % | Before | After | Noise |\n"
          "|---|---|--:|--:|--:|--:|--:|\n",
          out);
    for (size_t i = 0; i < view->rows; i++) {
        const struct changed_cost *row = &comparison->functions.items[i];
        struct cells cells = cells_of(comparison, &row->difference);
        fputs("| ", out);
        print_function(out, comparison, row, text_print_markdown, " | ");
        fprintf(out, " | %s%s | %s | %s | %s | %s |\n", *cells.mark ? "\\~ " : "",
                cells.change.text, cells.percent.text, cells.before.text, cells.after.text,
                cells.noise.text);
    }
    print_footer(out, view, "\\~");
}
