#include "report/compare/levelling.h"

#include <math.h>

#include "perfdata/event_names.h"
#include "perfdata/recorded_host.h"
#include "perfdata/unsampled.h"
#include "report/own_code.h"
#include "report/unsampled_row.h"
#include "sourcemap/warning_kinds.h"

/* The kernel's time may be placed differently in the two runs, up to this share. */
#define HARMLESS_PERCENT 5
/* Runs of one program differ by less in the share of their stacks that are cut. */
#define UNEQUAL_CUTS_PERCENT 10

enum kernel_time {
    KERNEL_IS_SAMPLED,
    KERNEL_IS_IN_CALLERS, /* the sampler's signal arrives as the thread leaves the kernel */
    KERNEL_IS_UNSEEN,
};

static const struct recording *recording_of(const struct report *report)
{
    return &report->analysis.scan.recording;
}

static const struct event *event_of(const struct report *report)
{
    return &recording_of(report)->events.list.items[report->event];
}

static const char *name_of_event(const struct report *report)
{
    return profile_text(&report->profile, report->profile.event);
}

static const char *what_it_counts(const struct report *report)
{
    return report->profile.has_waits ? "elapsed time" : name_of_event(report);
}

static const char *title_of(const struct report *report)
{
    return profile_text(&report->profile, report->profile.title);
}

/* All clocks of CPU time are alike. A tracepoint has another number after each boot. */
static bool count_the_same(const struct report *a, const struct report *b)
{
    if (a->profile.has_waits != b->profile.has_waits ||
        a->profile.period_is_time != b->profile.period_is_time)
        return false;
    const struct event *event = event_of(a);
    return a->profile.period_is_time || strcmp(name_of_event(a), name_of_event(b)) == 0 ||
           (event_has_fixed_number(event) && event->type == event_of(b)->type &&
            event->config == event_of(b)->config);
}

static enum kernel_time kernel_time_of(const struct report *report)
{
    bool swap = recording_of(report)->swap;
    return event_has_states(event_of(report), swap)        ? KERNEL_IS_IN_CALLERS
           : event_excludes_kernel(event_of(report), swap) ? KERNEL_IS_UNSEEN
                                                           : KERNEL_IS_SAMPLED;
}

static bool has_callers(const struct report *report)
{
    const struct event *event = event_of(report);
    return event->sample_type & (PERFDATA_SAMPLE_CALLCHAIN | PERFDATA_SAMPLE_STACK_USER) ||
           event->branch_sample_type & PERFDATA_BRANCH_CALL_STACK;
}

static bool is_in_kernel(const struct profile *profile, uint32_t node)
{
    return function_module(profile, node_location(profile, node)->function)->kind == CODE_KERNEL;
}

static bool stack_is_in_kernel(const struct profile *profile, const struct stack *stack)
{
    return is_in_kernel(profile, stack->leaf);
}

static bool stack_is_unsampled(const struct profile *profile, const struct stack *stack)
{
    return module_is_unsampled(
        profile, function_module(profile, node_location(profile, stack->leaf)->function));
}

/* Returns their period. */
static uint64_t drop_stacks(struct profile *profile,
                            bool (*is_dropped)(const struct profile *, const struct stack *))
{
    uint64_t all = profile->total.period;
    uint32_t *renumbered = memory_zeroed(profile->stacks.count, sizeof *renumbered);
    uint32_t kept = 0;
    profile->total = (struct cost){0};
    for (size_t i = 0; i < profile->stacks.count; i++) {
        struct stack stack = profile->stacks.items[i];
        renumbered[i] = is_dropped(profile, &stack) ? NO_INDEX : kept;
        if (renumbered[i] != NO_INDEX) {
            cost_add(&profile->total, stack.cost);
            profile->stacks.items[kept++] = stack;
        }
    }
    profile->stacks.count = kept;
    size_t count = 0;
    ARRAY_FOR_EACH(sample, &profile->samples)
        if ((sample->stack = renumbered[sample->stack]) != NO_INDEX)
            profile->samples.items[count++] = *sample;
    profile->samples.count = count;
    free(renumbered);
    return all - profile->total.period;
}

/* Returns the share that has no caller to go to. */
static double charge_kernel_to_callers(struct profile *profile)
{
    struct cost stranded = {0};
    ARRAY_FOR_EACH(stack, &profile->stacks) {
        uint32_t caller = stack->leaf;
        while (is_in_kernel(profile, caller))
            caller = profile->nodes.items[caller].parent;
        if (profile->nodes.items[caller].parent != NO_INDEX)
            stack->leaf = caller;
        else
            cost_add(&stranded, stack->cost);
    }
    return percent_of(stranded.period, profile->total.period);
}

static bool level_with_sampler(struct report *perf, const struct report *sampler,
                               struct error *error)
{
    struct unsampled unsampled = unsampled_read(recording_of(perf));
    double stranded = charge_kernel_to_callers(&perf->profile);
    bool is_lost = !has_callers(perf) && stranded > HARMLESS_PERCENT;
    if (kernel_time_of(perf) == KERNEL_IS_UNSEEN)
        is_lost = !unsampled.sampled_time ||
                  (unsampled_is_notable(unsampled) &&
                   percent_of(unsampled.missed_time, unsampled.sampled_time) > HARMLESS_PERCENT);
    return !is_lost || FAIL(error, title_of(perf), NO_OFFSET,
                            "does not show whose time was spent in the kernel, while %s counts "
                            "that time for each function; record both in the same way",
                            title_of(sampler));
}

static bool leave_out_kernel(struct levelling *levelling, struct report *reports,
                             const struct report *blind, struct error *error)
{
    uint64_t dropped = 0;
    for (struct report *report = reports; report < reports + SIDE_COUNT; report++) {
        dropped |= drop_stacks(&report->profile, kernel_time_of(report) == KERNEL_IS_UNSEEN
                                                     ? stack_is_unsampled
                                                     : stack_is_in_kernel);
        if (!report->profile.total.samples)
            return FAIL(error, title_of(report), NO_OFFSET,
                        "has samples only in the kernel, which %s leaves out; record both in the "
                        "same way, and as the same user",
                        title_of(blind));
    }
    if (dropped)
        *ARRAY_PUSH(&levelling->notes) = string_format(
            "Time in the kernel is left out of both runs, because the run %s did not measure it.",
            side_names[blind - reports]);
    return true;
}

static bool level_kernel(struct levelling *levelling, struct report *reports, struct error *error)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct report *one = &reports[side], *other = &reports[!side];
        if (kernel_time_of(one) != KERNEL_IS_IN_CALLERS &&
            kernel_time_of(other) == KERNEL_IS_IN_CALLERS)
            return level_with_sampler(one, other, error);
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct report *one = &reports[side], *other = &reports[!side];
        if (kernel_time_of(one) == KERNEL_IS_UNSEEN &&
            (kernel_time_of(other) == KERNEL_IS_SAMPLED ||
             !unsampled_read(recording_of(one)).sampled_time))
            return leave_out_kernel(levelling, reports, one, error);
    }
    return true;
}

/* The share of the stacks that were cut before they reached one of the user's functions. */
static double ownerless_percent(const struct profile *profile)
{
    bool *is_own = list_own_functions(profile);
    bool *is_ownerless = memory_zeroed(profile->nodes.count, sizeof *is_ownerless);
    for (uint32_t i = 0; i < profile->nodes.count; i++) {
        uint32_t parent = profile->nodes.items[i].parent;
        uint32_t function = node_location(profile, i)->function;
        if (parent == NO_INDEX || is_own[function])
            continue;
        is_ownerless[i] = is_ownerless[parent] ||
                          strcmp(function_name(profile, function), PERFDATA_CUT_STACK_NAME) == 0;
    }
    free(is_own);
    struct cost cost = {0};
    ARRAY_FOR_EACH(stack, &profile->stacks)
        if (is_ownerless[stack->leaf])
            cost_add(&cost, stack->cost);
    free(is_ownerless);
    return percent_of(cost.period, profile->total.period);
}

static void drop_callers(struct profile *profile)
{
    uint32_t *roots = memory_zeroed(profile->nodes.count, sizeof *roots);
    for (uint32_t i = 0; i < profile->nodes.count; i++) {
        uint32_t parent = profile->nodes.items[i].parent;
        roots[i] = parent == NO_INDEX ? i : roots[parent];
    }
    ARRAY_FOR_EACH(stack, &profile->stacks)
        stack->leaf =
            profile_node(profile, roots[stack->leaf], profile->nodes.items[stack->leaf].location);
    free(roots);
}

static void level_callers(struct levelling *levelling, struct report *reports)
{
    double lacking[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++)
        lacking[side] =
            has_callers(&reports[side]) ? ownerless_percent(&reports[side].profile) : 100;
    levelling->lacks_callers = !has_callers(&reports[BEFORE]) || !has_callers(&reports[AFTER]);
    if (fabs(lacking[BEFORE] - lacking[AFTER]) <= UNEQUAL_CUTS_PERCENT)
        return;
    levelling->lacks_callers = true;
    enum side worse = lacking[BEFORE] > lacking[AFTER] ? BEFORE : AFTER;
    *ARRAY_PUSH(&levelling->notes) =
        string_format("Functions are compared by their own time, because %.0f%% of the run %s "
                      "lacks its callers.",
                      lacking[worse], side_names[worse]);
    drop_callers(&reports[BEFORE].profile);
    drop_callers(&reports[AFTER].profile);
}

static void note_other_cpu(struct levelling *levelling, const struct report *reports)
{
    const char *before = recorded_cpu_model(recording_of(&reports[BEFORE]));
    const char *after = recorded_cpu_model(recording_of(&reports[AFTER]));
    if (*before && *after && strcmp(before, after) != 0)
        *ARRAY_PUSH(&levelling->notes) =
            string_copy("The runs were on different kinds of CPU, which may explain any change.");
}

static uint64_t count_stale_maps(const struct report *report)
{
    return warnings_count(&report->analysis.warnings, &warning_stale_source_map);
}

/* Images keep the maps that they were made with. */
static bool is_injected(const struct report *report)
{
    ARRAY_FOR_EACH(file, &report->analysis.scan.processes.files.list)
        if (file->kind == MEMORY_IMAGE)
            return true;
    return false;
}

bool level_source_maps(struct levelling *levelling, const struct report reports[SIDE_COUNT],
                       bool can_read_again)
{
    if (count_stale_maps(&reports[BEFORE]) == count_stale_maps(&reports[AFTER]))
        return true;
    bool reads_again =
        can_read_again && !is_injected(&reports[BEFORE]) && !is_injected(&reports[AFTER]);
    *ARRAY_PUSH(&levelling->notes) = string_copy(
        reads_again ? "Source maps are left out of both runs, because one run's no longer fit."
                    : "One run's source maps no longer fit, so those functions may have two rows.");
    return !reads_again;
}

bool level_reports(struct levelling *levelling, struct report reports[SIDE_COUNT],
                   const struct sample_choice *choice, struct error *error)
{
    struct report *before = &reports[BEFORE], *after = &reports[AFTER];
    if (!count_the_same(before, after))
        return FAIL(error, title_of(after), NO_OFFSET,
                    "counts %s, but %s counts %s; record both in the same way, or choose an event "
                    "that both have with -e",
                    what_it_counts(after), title_of(before), what_it_counts(before));
    /* One run may fall just short of having that row. */
    if (!before->unsampled.samples != !after->unsampled.samples)
        add_any_unsampled_row(before->unsampled.samples ? after : before, choice);
    if (!level_kernel(levelling, reports, error))
        return false;
    level_callers(levelling, reports);
    note_other_cpu(levelling, reports);
    return true;
}

void levelling_free(struct levelling *levelling)
{
    ARRAY_FOR_EACH(note, &levelling->notes)
        free(*note);
    free(levelling->notes.items);
}
