#include <inttypes.h>

#include "cli/messages.h"
#include "cli/summary/ranking_tables.h"
#include "cli/summary/summary.h"
#include "perfdata/event_names.h"
#include "report/own_code.h"
#include "report/rankings/recompiled.h"
#include "report/rankings/shares.h"
#include "report/rankings/start_up.h"

#define MOST_THREADS 5u
#define NOTABLE_PERCENT 3
#define MOST_RECOMPILED 5u
#define LEADING_ROWS 20u
#define FURTHER_ROWS 10u

static void print_other_events(const struct report *report)
{
    const struct recording *recording = &report->analysis.scan.recording;
    for (uint32_t event = 0; event < recording->events.list.count; event++) {
        uint64_t count = report->analysis.scan.samples_by_event.items[event];
        if (event == report->event || !count)
            continue;
        char *name = event_name(recording, event);
        print_line(stdout, "Not shown: %" PRIu64 " samples of %s (see --event)", count, name);
        free(name);
    }
}

static void print_overview(const struct report *report)
{
    const struct profile *profile = &report->profile;
    uint64_t samples = profile->total.samples - report->unsampled.samples;
    printf("%s: %" PRIu64, profile_text(profile, profile->title), samples);
    if (report->samples_not_chosen)
        printf(" of %" PRIu64, samples + report->samples_not_chosen);
    printf(" samples of %s, ", profile_text(profile, profile->event));
    if (profile->period_is_time)
        printf("%.3f s\n", (double)profile->total.period / 1e9);
    else
        printf("%" PRIu64 " events\n", profile->total.period);
    print_other_events(report);
    if (report->unsampled.samples)
        printf("Not sampled: %.1f%%, %s\n", percent_of_profile(profile, report->unsampled),
               report->unsampled_cause);

    struct cost kinds[CODE_PROCESS];
    share_by_kind(profile, kinds);
    const char *before = "Code: ";
    for (size_t kind = 0; kind < CODE_PROCESS; kind++)
        if (kinds[kind].samples) {
            printf("%s%.1f%% %s", before, percent_of_profile(profile, kinds[kind]),
                   code_kind_names[kind]);
            before = ", ";
        }
    struct shares states = share_by_state(profile);
    ARRAY_FOR_EACH(row, &states.rows)
        printf("%s%.1f%% %s", row == states.rows.items ? "\nVM states: " : ", ",
               percent_of_profile(profile, row->cost),
               profile_text(profile, profile->threads.items[row->thread].state));
    if (report->cut_stacks.samples)
        printf("\nCut stacks: %.1f%%; their unknown callers are " PERFDATA_CUT_STACK_NAME
               ", and other totals may be that much too low",
               percent_of_profile(profile, report->cut_stacks));
    for (size_t i = 0; i < report->not_shown_count; i++)
        printf("\nNot shown: %s", report->not_shown[i]);
    putchar('\n');
    free(states.rows.items);
}

static void print_threads(const struct profile *profile, size_t top)
{
    struct shares threads = share_by_thread(profile);
    uint64_t most = top == SIZE_MAX ? top : min_u64(top, MOST_THREADS);
    uint64_t count = threads.rows.count > 1 ? min_u64(threads.rows.count, most) : 0;
    if (count) {
        print_heading("Busiest threads");
        printf("%7s %9s %8s %8s  %s\n", "Self", "Samples", "Process", "Thread", "Name");
    }
    for (const struct share *row = threads.rows.items; count; count--, row++) {
        const struct thread *thread = &profile->threads.items[row->thread];
        printf("%6.2f%% %9" PRIu64 " %8" PRId32 " %8" PRId32 "  %s\n",
               percent_of_profile(profile, row->cost), row->cost.samples, (int32_t)thread->pid,
               (int32_t)thread->tid, profile_text(profile, thread->name));
    }
    free(threads.rows.items);
}

static void print_untold(const struct profile *profile)
{
    struct cost untold = share_of_unnamed_runtime(profile);
    if (percent_of_profile(profile, untold) >= NOTABLE_PERCENT)
        printf("The runtime has no symbols for %.1f%%, which may hold more garbage collection, "
               "compiling or interpreting.\n",
               percent_of_profile(profile, untold));
}

static void print_activities(const struct report *report)
{
    print_heading("Where the time went");
    unsigned printed = 0;
    for (;;) {
        unsigned largest = ACTIVITY_COUNT;
        for (unsigned i = 0; i < ACTIVITY_COUNT; i++)
            if (!(printed >> i & 1) && report->activities[i].samples &&
                (largest == ACTIVITY_COUNT ||
                 report->activities[i].period > report->activities[largest].period))
                largest = i;
        if (largest == ACTIVITY_COUNT)
            break;
        printed |= 1u << largest;
        printf("%6.2f%%  %s\n", percent_of_profile(&report->profile, report->activities[largest]),
               activity_names[largest]);
    }
    print_untold(&report->profile);
}

static void print_recompiled(const struct profile *profile, size_t top)
{
    struct recompilations found = find_recompiled(profile);
    if (found.rows.count) {
        print_heading("Compiled again and again");
        printf("%7s %7s  %-9s  %s\n", "Times", "Total", "Tier", "Function");
    }
    for (size_t i = 0; i < found.rows.count && i < top; i++) {
        const struct recompiled *row = &found.rows.items[i];
        char *function = function_with_source(profile, row->function, 0);
        printf("%7" PRIu64 " %6.2f%%  %-9s  %s\n", row->count,
               percent_of_profile(profile, row->total), tier_names[row->tier], function);
        free(function);
    }
    free(found.rows.items);
}

/* Prints nothing if it would have no row. Returns the sum of the ranked functions' selves. */
static struct cost print_ranking(const struct profile *profile, enum ranking_order order,
                                 bool is_of_own, size_t top)
{
    struct ranking_style style = {order, BY_DEFINITION, is_of_own};
    struct ranking ranking = rank_functions(profile, style);
    struct cost sum = {0};
    ARRAY_FOR_EACH(row, &ranking.rows)
        cost_add(&sum, row->self);
    if (order == ORDER_TOTAL && top != SIZE_MAX)
        drop_start_up(profile, &ranking);
    char *heading =
        is_of_own && order == ORDER_SELF
            ? string_format(
                  "Your functions, with the builtins and native code that they call: %.1f%%",
                  percent_of_profile(profile, sum))
            : string_format("%s functions%s", is_of_own ? "Your" : "Hottest",
                            order == ORDER_TOTAL ? ", with their callees" : "");
    if (ranking.rows.count) {
        print_heading(heading);
        print_functions(profile, ranking, style, top);
    }
    free(heading);
    free(ranking.rows.items);
    return sum;
}

static bool has_callers(const struct profile *profile)
{
    ARRAY_FOR_EACH(node, &profile->nodes)
        if (node->parent != NO_INDEX && profile->nodes.items[node->parent].parent != NO_INDEX)
            return true;
    return false;
}

static bool has_runtime_work(const struct report *report)
{
    return report->activities[ACTIVITY_NATIVE].samples +
               report->activities[ACTIVITY_KERNEL].samples +
               report->activities[ACTIVITY_UNKNOWN].samples <
           report->profile.total.samples;
}

/* Otherwise the ranking of all functions would repeat that of the user's. */
static bool has_other_code(const struct profile *profile, enum ranking_order order)
{
    bool *is_own = list_own_functions(profile);
    bool has_other = false;
    ARRAY_FOR_EACH(stack, &profile->stacks)
        has_other |= !is_own[node_location(profile, stack->leaf)->function];
    for (uint32_t node = 0; order == ORDER_TOTAL && node < profile->nodes.count; node++)
        has_other |= profile->nodes.items[node].parent != NO_INDEX &&
                     !is_own[node_location(profile, node)->function];
    free(is_own);
    return has_other;
}

static size_t rows_or(const struct summary_options *options, size_t usual)
{
    return options->top ? options->top : usual;
}

static void print_tables(const struct report *report, const struct summary_options *options)
{
    const struct profile *profile = &report->profile;
    enum ranking_order order = options->style.order;
    struct cost own = print_ranking(profile, order, true, rows_or(options, LEADING_ROWS));
    if (has_runtime_work(report))
        print_activities(report);
    print_recompiled(profile, rows_or(options, MOST_RECOMPILED));
    size_t rows = rows_or(options, own.samples ? FURTHER_ROWS : LEADING_ROWS);
    if (!own.samples || has_other_code(profile, order))
        print_ranking(profile, order, false, rows);
    /* A build that runs one short script is still a native program. */
    bool is_mostly_own = own.samples && own.period >= report->activities[ACTIVITY_NATIVE].period;
    if (!options->has_order && has_callers(profile))
        print_ranking(profile, ORDER_TOTAL, is_mostly_own, rows);
    print_threads(profile, rows);
}

void report_summary_print(const struct report *report, const struct summary_options *options,
                          const struct function_answers *answers)
{
    const struct profile *profile = &report->profile;
    size_t top = rows_or(options, LEADING_ROWS);
    enum ranking_order of_callers = options->has_order ? options->style.order : ORDER_TOTAL;
    print_overview(report);
    print_by_subject(profile, &answers->lines, "Hottest lines of", options->style.order, top);
    print_by_subject(profile, &answers->callers, "Callers of", of_callers, top);
    print_by_subject(profile, &answers->own_callers, "Your functions that lead to", of_callers,
                     top);
    if (!options->lines_of && !options->callers_of)
        print_tables(report, options);
}
