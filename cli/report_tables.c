#include <inttypes.h>

#include "base/files/file.h"
#include "cli/messages.h"
#include "cli/report_summary.h"
#include "perfdata/event_names.h"

#define MOST_THREADS 5u
#define WIDEST_MODULE 24

static double percent(const struct profile *profile, struct cost cost)
{
    return percent_of(cost.period, profile->total.period);
}

static void print_heading(const char *text)
{
    printf(use_colour(stdout) ? "\n\033[1m%s\033[0m\n" : "\n%s\n", text);
}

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
        printf("Not sampled: %.1f%%, %s\n", percent(profile, report->unsampled),
               report->unsampled_cause);

    struct cost kinds[CODE_PROCESS];
    share_by_kind(profile, kinds);
    const char *before = "Code: ";
    for (size_t kind = 0; kind < CODE_PROCESS; kind++)
        if (kinds[kind].samples) {
            printf("%s%.1f%% %s", before, percent(profile, kinds[kind]), code_kind_names[kind]);
            before = ", ";
        }
    struct shares states = share_by_state(profile);
    ARRAY_FOR_EACH(row, &states.rows)
        printf("%s%.1f%% %s", row == states.rows.items ? "\nVM states: " : ", ",
               percent(profile, row->cost),
               profile_text(profile, profile->threads.items[row->thread].state));
    if (report->cut_stacks.samples)
        printf("\nCut stacks: %.1f%%; their unknown callers are " PERFDATA_CUT_STACK_NAME
               ", and other totals may be that much too low",
               percent(profile, report->cut_stacks));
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
        printf("%6.2f%% %9" PRIu64 " %8" PRId32 " %8" PRId32 "  %s\n", percent(profile, row->cost),
               row->cost.samples, (int32_t)thread->pid, (int32_t)thread->tid,
               profile_text(profile, thread->name));
    }
    free(threads.rows.items);
}

static void print_costs(const struct profile *profile, const struct ranked *row,
                        enum ranking_order order)
{
    printf("%6.2f%% %6.2f%% ", percent(profile, row->self), percent(profile, row->total));
    if (profile->has_waits)
        printf("%6.2f%% ", percent(profile, row->waiting));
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

static void print_functions(const struct profile *profile, enum ranking_order order, size_t top)
{
    struct ranking ranking = rank_functions(profile, order);
    ranking.rows.count = (size_t)min_u64(ranking.rows.count, top);
    while (order == ORDER_SELF && ranking.rows.count && !ARRAY_LAST(&ranking.rows)->self.samples)
        ranking.rows.count--;
    size_t width = strlen("Module");
    ARRAY_FOR_EACH(row, &ranking.rows)
        width = (size_t)min_u64(max_u64(width, strlen(module_label(profile, row))), WIDEST_MODULE);
    print_heading(order == ORDER_SELF ? "Hottest functions"
                                      : "Hottest functions, with their callees");
    print_cost_titles(profile);
    printf("%-*s  %s\n", (int)width, "Module", "Function");
    ARRAY_FOR_EACH(row, &ranking.rows) {
        print_costs(profile, row, order);
        printf("%-*s  %s%s\n", (int)width, module_label(profile, row),
               function_name(profile, row->function), row->is_always_inlined ? " (inlined)" : "");
    }
    free(ranking.rows.items);
}

static void print_lines_of(const struct profile *profile, const struct ranking *lines,
                           const struct ranked *first, const struct summary_options *options)
{
    char *heading = string_format("Hottest lines of %s", function_name(profile, first->function));
    print_heading(heading);
    free(heading);
    print_cost_titles(profile);
    puts("Line");
    size_t left = options->top;
    for (const struct ranked *row = first; left && row <= ARRAY_LAST(&lines->rows); row++) {
        if (row->function != first->function)
            continue;
        const struct place *place = &profile->places.items[row->place];
        print_costs(profile, row, options->order);
        if (row->place == NO_PLACE)
            puts("(no line)");
        else
            printf("%s:%" PRIu32 "\n", profile_text(profile, place->file), place->line);
        left--;
    }
}

static void print_lines(const struct profile *profile, const struct ranking *lines,
                        const struct summary_options *options)
{
    bool *is_printed = memory_zeroed(profile->functions.count + 1, sizeof(bool));
    size_t left = options->top;
    ARRAY_FOR_EACH(row, &lines->rows)
        if (left && !is_printed[row->function]) {
            print_lines_of(profile, lines, row, options);
            is_printed[row->function] = true;
            left--;
        }
    free(is_printed);
}

static bool has_callers(const struct profile *profile)
{
    ARRAY_FOR_EACH(node, &profile->nodes)
        if (node->parent != NO_INDEX && profile->nodes.items[node->parent].parent != NO_INDEX)
            return true;
    return false;
}

void report_summary_print(const struct report *report, const struct summary_options *options,
                          const struct ranking *lines)
{
    const struct profile *profile = &report->profile;
    print_overview(report);
    if (options->function) {
        print_lines(profile, lines, options);
        return;
    }
    print_threads(profile, options->top);
    print_functions(profile, options->order, options->top);
    if (!options->has_order && has_callers(profile))
        print_functions(profile, ORDER_TOTAL, options->top);
}
