#include "cli/json_output.h"
#include "cli/report_summary.h"
#include "perfdata/event_names.h"

static void json_cost(struct json *json, const char *key, struct cost cost)
{
    json_begin_object(json, key);
    json_unsigned(json, "samples", cost.samples);
    json_unsigned(json, "period", cost.period);
    json_end_object(json);
}

static void json_events(struct json *json, const struct report *report)
{
    const struct recording *recording = &report->analysis.scan.recording;
    json_begin_array(json, "events");
    for (uint32_t event = 0; event < recording->events.list.count; event++) {
        char *name = event_name(recording, event);
        json_begin_object(json, NULL);
        json_string(json, "name", name);
        json_unsigned(json, "samples", report->analysis.scan.samples_by_event.items[event]);
        json_end_object(json);
        free(name);
    }
    json_end_array(json);
}

static void json_kinds(struct json *json, const struct profile *profile)
{
    struct cost kinds[CODE_PROCESS];
    share_by_kind(profile, kinds);
    json_begin_object(json, "kinds");
    for (size_t kind = 0; kind < CODE_PROCESS; kind++)
        json_cost(json, code_kind_names[kind], kinds[kind]);
    json_end_object(json);
}

static void json_shares(struct json *json, const struct profile *profile, bool by_state)
{
    struct shares shares = by_state ? share_by_state(profile) : share_by_thread(profile);
    json_begin_array(json, by_state ? "states" : "threads");
    ARRAY_FOR_EACH(row, &shares.rows) {
        const struct thread *thread = &profile->threads.items[row->thread];
        json_begin_object(json, NULL);
        json_string(json, "name", profile_text(profile, by_state ? thread->state : thread->name));
        if (!by_state) {
            json_signed(json, "tid", (int32_t)thread->tid);
            json_signed(json, "pid", (int32_t)thread->pid);
            json_string(json, "command", profile_text(profile, thread->command));
        }
        json_cost(json, "total", row->cost);
        json_end_object(json);
    }
    json_end_array(json);
    free(shares.rows.items);
}

static void json_ranking(struct json *json, const struct profile *profile,
                         const struct ranking *ranking, size_t top, bool by_line)
{
    json_begin_array(json, by_line ? "lines" : "functions");
    for (size_t i = 0; i < ranking->rows.count && i < top; i++) {
        const struct ranked *row = &ranking->rows.items[i];
        const struct module *module = function_module(profile, row->function);
        const struct place *place = &profile->places.items[row->place];
        json_begin_object(json, NULL);
        json_string(json, "name", function_name(profile, row->function));
        json_string(json, "kind", code_kind_names[module->kind]);
        json_string(json, "module", profile_text(profile, module->path));
        json_bool(json, "named", profile->functions.items[row->function].is_named);
        json_bool(json, "inlined", row->is_always_inlined);
        if (by_line) {
            json_string(json, "file", place->line ? profile_text(profile, place->file) : NULL);
            json_unsigned(json, "line", place->line);
        }
        json_cost(json, "self", row->self);
        json_cost(json, "total", row->total);
        if (profile->has_waits)
            json_cost(json, "waiting", row->waiting);
        json_end_object(json);
    }
    json_end_array(json);
}

void report_summary_json(const struct report *report, const struct summary_options *options,
                         const struct ranking *lines, const struct outcome_options *outcome)
{
    const struct profile *profile = &report->profile;
    struct json json = json_begin_output("jitdump-report");
    json_string(&json, "input", report->analysis.scan.recording.name);
    json_string(&json, "event", profile_text(profile, profile->event));
    json_string(&json, "period_unit", profile->period_is_time ? "nanoseconds" : "events");
    json_cost(&json, "total", profile->total);
    json_cost(&json, "cut_stacks", report->cut_stacks);
    json_cost(&json, "not_sampled", report->unsampled);
    json_string(&json, "not_sampled_cause", report->unsampled_cause);
    json_begin_array(&json, "not_shown");
    for (size_t i = 0; i < report->not_shown_count; i++)
        json_string(&json, NULL, report->not_shown[i]);
    json_end_array(&json);
    json_events(&json, report);
    json_kinds(&json, profile);
    json_shares(&json, profile, false);
    json_shares(&json, profile, true);
    struct ranking functions = rank_functions(profile, options->order);
    json_ranking(&json, profile, &functions, options->top, false);
    free(functions.rows.items);
    if (options->function)
        json_ranking(&json, profile, lines, options->top, true);
    const struct warnings *warnings = &report->analysis.warnings;
    json_end_output(&json, warnings, outcome_passes(outcome, warnings));
}
