#include "cli/json_output.h"
#include "cli/summary/summary.h"
#include "perfdata/event_names.h"
#include "report/cost_json.h"
#include "report/definitions.h"
#include "report/rankings/recompiled.h"
#include "report/rankings/shares.h"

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

static void json_definition(struct json *json, const struct profile *profile, uint32_t function)
{
    const struct definition *definition = function_definition(profile, function);
    const struct place *place = &profile->places.items[definition_place(definition)];
    json_begin_object(json, "definition");
    json_string(json, "name", readable_name(profile, function));
    json_string(json, "file", place->file ? profile_text(profile, place->file) : NULL);
    json_unsigned(json, "line", place->line);
    json_string(json, "category", category_names[definition->category]);
    json_end_object(json);
}

static const char *shown_name(const struct profile *profile, uint32_t function,
                              enum grouping grouping)
{
    return grouping == BY_DEFINITION ? readable_name(profile, function)
                                     : function_name(profile, function);
}

static void json_row(struct json *json, const struct profile *profile, const struct ranked *row,
                     enum grouping grouping, bool has_places)
{
    const struct module *module = function_module(profile, row->function);
    const struct place *place = &profile->places.items[row->place];
    json_begin_object(json, NULL);
    json_string(json, "name", shown_name(profile, row->function, grouping));
    json_string(json, "kind", code_kind_names[module->kind]);
    json_string(json, "module", profile_text(profile, module->path));
    json_bool(json, "named", profile->functions.items[row->function].is_named);
    json_bool(json, "inlined", row->is_always_inlined);
    json_definition(json, profile, row->function);
    if (row->subject != row->function)
        json_string(json, "callee", shown_name(profile, row->subject, grouping));
    if (has_places) {
        json_string(json, "file", place->line ? profile_text(profile, place->file) : NULL);
        json_unsigned(json, "line", place->line);
    }
    json_cost(json, "self", row->self);
    json_cost(json, "total", row->total);
    if (profile->has_waits)
        json_cost(json, "waiting", row->waiting);
    json_begin_object(json, "tiers");
    for (size_t tier = TIER_INTERPRETED; tier < TIER_COUNT; tier++)
        if (row->tiers[tier].samples)
            json_cost(json, tier_names[tier], row->tiers[tier]);
    json_end_object(json);
    json_end_object(json);
}

static size_t rows_shown(const struct summary_options *options, size_t count)
{
    return options->top && options->top < count ? options->top : count;
}

static void json_ranking(struct json *json, const char *key, const struct profile *profile,
                         const struct ranking *ranking, const struct summary_options *options)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < rows_shown(options, ranking->rows.count); i++)
        json_row(json, profile, &ranking->rows.items[i], options->style.grouping, true);
    json_end_array(json);
}

static void json_functions(struct json *json, const struct profile *profile,
                           const struct summary_options *options, bool is_of_own)
{
    struct ranking_style style = {options->style.order,
                                  is_of_own ? BY_DEFINITION : options->style.grouping, is_of_own};
    struct ranking ranking = rank_functions(profile, style);
    json_begin_array(json, is_of_own ? "own_functions" : "functions");
    for (size_t i = 0; i < rows_shown(options, ranking.rows.count); i++)
        json_row(json, profile, &ranking.rows.items[i], style.grouping, false);
    json_end_array(json);
    free(ranking.rows.items);
}

static void json_recompiled(struct json *json, const struct profile *profile,
                            const struct summary_options *options)
{
    struct recompilations found = find_recompiled(profile);
    json_begin_array(json, "recompiled");
    for (size_t i = 0; i < rows_shown(options, found.rows.count); i++) {
        const struct recompiled *row = &found.rows.items[i];
        json_begin_object(json, NULL);
        json_definition(json, profile, row->function);
        json_string(json, "tier", tier_names[row->tier]);
        json_unsigned(json, "compilations", row->count);
        json_cost(json, "total", row->total);
        json_end_object(json);
    }
    json_end_array(json);
    free(found.rows.items);
}

static void json_activities(struct json *json, const struct report *report)
{
    json_begin_object(json, "activities");
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        json_cost(json, activity_names[i], report->activities[i]);
    json_end_object(json);
}

void report_summary_json(const struct report *report, const struct summary_options *options,
                         const struct function_answers *answers,
                         const struct outcome_options *outcome)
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
    json_activities(&json, report);
    json_functions(&json, profile, options, false);
    json_functions(&json, profile, options, true);
    json_recompiled(&json, profile, options);
    if (options->lines_of)
        json_ranking(&json, "lines", profile, &answers->lines, options);
    if (options->callers_of) {
        json_ranking(&json, "callers", profile, &answers->callers, options);
        json_ranking(&json, "own_callers", profile, &answers->own_callers, options);
    }
    const struct warnings *warnings = &report->analysis.warnings;
    json_end_output(&json, warnings, outcome_passes(outcome, warnings));
}
