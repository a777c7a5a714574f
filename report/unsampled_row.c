#include "report/unsampled_row.h"

#include "perfdata/sample.h"
#include "perfdata/unsampled.h"

#define LABEL "[not sampled]"

/* At least 1, and small enough to add to. */
static uint64_t to_count(double value)
{
    return value >= 0x1p62 ? UINT64_C(1) << 62 : value >= 1 ? (uint64_t)value : 1;
}

static struct cost worth_of(const struct profile *profile, struct unsampled unsampled)
{
    struct cost total = profile->total;
    uint64_t period = unsampled.missed_time;
    if (!profile->period_is_time)
        period = to_count((double)total.period * (double)period /
                          (double)max_u64(unsampled.sampled_time, 1));
    return (struct cost){
        to_count((double)total.samples * (double)period / (double)max_u64(total.period, 1)),
        period};
}

static uint32_t add_frame(struct profile *profile, uint32_t parent, uint32_t module,
                          const char *name)
{
    return profile_node(profile, parent, profile_label(profile, module, name, CATEGORY_UNKNOWN));
}

void add_any_unsampled_row(struct report *report, const struct sample_choice *choice)
{
    struct profile *profile = &report->profile;
    struct unsampled unsampled = unsampled_read(&report->analysis.scan.recording);
    if (!unsampled.missed_time || report->event != 0 || choice->processes.list.count ||
        choice->threads.list.count || choice->states.list.count || choice->has_time)
        return;
    uint32_t label = profile_string(profile, LABEL);
    char *name = string_format("[not sampled: %s]", unsampled.cause);
    uint32_t root =
        add_frame(profile, NO_INDEX, profile_module(profile, CODE_PROCESS, "", ""), LABEL);
    uint32_t leaf =
        add_frame(profile, root, profile_module(profile, CODE_UNKNOWN, LABEL, ""), name);
    free(name);
    *ARRAY_PUSH(&profile->threads) =
        (struct thread){.pid = UNKNOWN_TASK, .tid = UNKNOWN_TASK, .command = label, .name = label};
    report->unsampled = worth_of(profile, unsampled);
    report->unsampled_cause = profile_text(profile, profile_string(profile, unsampled.cause));
    profile_add_cost(profile, leaf, (uint32_t)profile->threads.count - 1, report->unsampled);
}

void add_unsampled_row(struct report *report, const struct sample_choice *choice)
{
    if (unsampled_is_notable(unsampled_read(&report->analysis.scan.recording)))
        add_any_unsampled_row(report, choice);
}

bool module_is_unsampled(const struct profile *profile, const struct module *module)
{
    return module->kind == CODE_UNKNOWN && strcmp(profile_text(profile, module->path), LABEL) == 0;
}
