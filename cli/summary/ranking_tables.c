#include "cli/summary/ranking_tables.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/text.h"
#include "cli/messages.h"
#include "report/definitions.h"

#define WIDEST_MODULE 28u
#define WIDEST_NAME 40u

static const char *const tier_titles[TIER_COUNT] = {
    [TIER_INTERPRETED] = "Interp", [TIER_BASELINE] = "Base",   [TIER_MIDDLE] = "Mid",
    [TIER_OPTIMISED] = "Opt",      [TIER_PRECOMPILED] = "AOT", [TIER_COMPILED] = "JIT",
};

void print_heading(const char *text)
{
    printf(use_colour(stdout) ? "\n\033[1m%s\033[0m\n" : "\n%s\n", text);
}

double percent_of_profile(const struct profile *profile, struct cost cost)
{
    return percent_of(cost.period, profile->total.period);
}

static const char *from_working_directory(const char *path)
{
    char here[PATH_MAX];
    return getcwd(here, sizeof here) && text_starts_with(path, here) && path[strlen(here)] == '/'
               ? path + strlen(here) + 1
               : path;
}

char *function_with_source(const struct profile *profile, uint32_t function, int width)
{
    char *source = definition_source(profile, function_definition(profile, function));
    const char *name = readable_name(profile, function);
    /* Native code has the paths of the machine that built it. */
    const char *shown = function_module(profile, function)->kind == CODE_JIT
                            ? from_working_directory(source)
                            : path_base(source);
    char *text = *source ? string_format("%-*s  %s", width, name, shown) : string_copy(name);
    free(source);
    return text;
}

static void print_costs(const struct profile *profile, const struct ranked *row,
                        enum ranking_order order)
{
    printf("%6.2f%% %6.2f%% ", percent_of_profile(profile, row->self),
           percent_of_profile(profile, row->total));
    if (profile->has_waits)
        printf("%6.2f%% ", percent_of_profile(profile, row->waiting));
    printf("%9" PRIu64 "  ", order == ORDER_SELF ? row->self.samples : row->total.samples);
}

static void print_cost_titles(const struct profile *profile)
{
    printf("%7s %7s %s%9s  ", "Self", "Total", profile->has_waits ? "Waiting " : "", "Samples");
}

static const char *module_label(const struct profile *profile, const struct ranked *row)
{
    return path_base(profile_text(profile, function_module(profile, row->function)->path));
}

struct columns {
    unsigned tiers; /* a bit for each that is shown */
    int module;     /* widths; 0 for no such column */
    int name;
};

static int widened(int width, const char *text, unsigned widest)
{
    return (int)max_u64((uint64_t)width, min_u64(strlen(text), widest));
}

static struct columns choose_columns(const struct profile *profile, const struct ranking *ranking,
                                     struct ranking_style style)
{
    struct columns columns = {.module = style.is_of_own ? 0 : (int)strlen("Module")};
    ARRAY_FOR_EACH(row, &ranking->rows) {
        if (!style.is_of_own)
            columns.module = widened(columns.module, module_label(profile, row), WIDEST_MODULE);
        columns.name = widened(columns.name, readable_name(profile, row->function), WIDEST_NAME);
        for (unsigned tier = TIER_INTERPRETED; tier < TIER_COUNT; tier++)
            columns.tiers |= row->tiers[tier].samples ? 1u << tier : 0;
    }
    /* That all of it is compiled says nothing. */
    if (!style.is_of_own || style.order == ORDER_TOTAL || columns.tiers == 1u << TIER_COMPILED)
        columns.tiers = 0;
    return columns;
}

/* With no row, their titles. */
static void print_tiers(unsigned tiers, const struct ranked *row)
{
    for (unsigned tier = TIER_INTERPRETED; tier < TIER_COUNT; tier++) {
        if (!(tiers >> tier & 1))
            continue;
        int width = widened((int)strlen("100%"), tier_titles[tier], UINT_MAX);
        if (row && row->tiers[tier].samples)
            printf("%*.0f%%  ", width - 1, percent_of(row->tiers[tier].period, row->self.period));
        else
            printf("%*s  ", width, row ? "-" : tier_titles[tier]);
    }
}

void print_functions(const struct profile *profile, struct ranking ranking,
                     struct ranking_style style, size_t top)
{
    ranking.rows.count = (size_t)min_u64(ranking.rows.count, top);
    while (style.order == ORDER_SELF && ranking.rows.count &&
           !ARRAY_LAST(&ranking.rows)->self.samples)
        ranking.rows.count--;
    struct columns columns = choose_columns(profile, &ranking, style);
    print_cost_titles(profile);
    print_tiers(columns.tiers, NULL);
    if (columns.module)
        printf("%-*s  ", columns.module, "Module");
    puts("Function");
    ARRAY_FOR_EACH(row, &ranking.rows) {
        print_costs(profile, row, style.order);
        print_tiers(columns.tiers, row);
        if (columns.module)
            printf("%-*s  ", columns.module, module_label(profile, row));
        char *function = function_with_source(profile, row->function, columns.name);
        printf("%s%s\n", function, row->is_always_inlined ? " (inlined)" : "");
        free(function);
    }
}

static void print_line_or_caller(const struct profile *profile, const struct ranked *row)
{
    const struct place *place = &profile->places.items[row->place];
    if (row->function != row->subject && row->place == NO_PLACE) {
        char *caller = function_with_source(profile, row->function, 0);
        puts(caller);
        free(caller);
        return;
    }
    if (row->function != row->subject)
        printf("%s  ", readable_name(profile, row->function));
    if (row->place == NO_PLACE)
        puts("(no line)");
    else
        printf("%s:%" PRIu32 "\n", from_working_directory(profile_text(profile, place->file)),
               place->line);
}

void print_by_subject(const struct profile *profile, const struct ranking *ranking,
                      const char *heading, enum ranking_order order, size_t top)
{
    /* Each row's successor under its subject, and by function the first; all plus one. */
    size_t *next = memory_zeroed(ranking->rows.count + 1, sizeof *next);
    size_t *first = memory_zeroed(profile->functions.count + 1, sizeof *first);
    for (size_t i = ranking->rows.count; i--;) {
        next[i] = first[ranking->rows.items[i].subject];
        first[ranking->rows.items[i].subject] = i + 1;
    }
    for (size_t i = 0, tables = 0; i < ranking->rows.count && tables < top; i++) {
        const struct ranked *row = &ranking->rows.items[i];
        if (first[row->subject] != i + 1)
            continue;
        tables++;
        char *subject = group_label(profile, row->subject, BY_DEFINITION);
        char *title = string_format("%s %s", heading, subject);
        print_heading(title);
        free(title);
        free(subject);
        print_cost_titles(profile);
        puts(row->function == row->subject ? "Line" : "Caller");
        for (size_t at = i + 1, left = top; at && left; at = next[at - 1], left--) {
            print_costs(profile, &ranking->rows.items[at - 1], order);
            print_line_or_caller(profile, &ranking->rows.items[at - 1]);
        }
    }
    free(first);
    free(next);
}
