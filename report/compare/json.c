#include "report/compare/output.h"

#include "report/definitions.h"

static void write_cost(struct json *json, struct cost cost)
{
    json_unsigned(json, "samples", cost.samples);
    json_unsigned(json, "period", cost.period);
}

static void write_change(struct json *json, const struct difference *difference)
{
    json_real(json, "change", difference->change);
    json_real(json, "change_percent", change_percent(difference));
    json_real(json, "noise", difference->noise);
    json_bool(json, "within_noise", is_within_noise(difference));
}

static void write_side(struct json *json, const struct profile *profile,
                       const struct changed_cost *row, enum side side)
{
    const char *module = NULL;
    const struct place *place = &profile->places.items[NO_PLACE];
    if (row->definitions[side] != NO_INDEX) {
        const struct definition *definition = &profile->definitions.items[row->definitions[side]];
        module = profile_text(profile, profile->modules.items[definition->module].path);
        place = &profile->places.items[definition_place(definition)];
    } else if (!row->is_chore) {
        json_string(json, side_names[side], NULL);
        return;
    }
    json_begin_object(json, side_names[side]);
    write_cost(json, row->difference.costs[side]);
    json_string(json, "module", module);
    json_string(json, "file", place->file ? profile_text(profile, place->file) : NULL);
    if (place->line && !row->is_pooled)
        json_unsigned(json, "line", place->line);
    else
        json_string(json, "line", NULL);
    json_end_object(json);
}

static void write_function(struct json *json, const struct comparison *comparison,
                           const struct changed_cost *row)
{
    json_begin_object(json, NULL);
    json_string(json, "name", row->name);
    json_string(json, "category", category_names[row->category]);
    write_change(json, &row->difference);
    json_string(json, "mostly_in", row->mostly_in);
    json_bool(json, "pooled", row->is_pooled);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        write_side(json, comparison->profiles[side], row, side);
    json_end_object(json);
}

void compare_json(const struct compare_view *view, struct json *json)
{
    const struct comparison *comparison = view->comparison;
    json_string(json, "period_unit",
                comparison->profiles[AFTER]->period_is_time ? "nanoseconds" : "events");
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct profile *profile = comparison->profiles[side];
        json_begin_object(json, side_names[side]);
        json_string(json, "input", profile_text(profile, profile->title));
        json_string(json, "event", profile_text(profile, profile->event));
        write_cost(json, profile->total);
        json_end_object(json);
    }
    json_begin_object(json, "total");
    write_change(json, &comparison->whole);
    json_bool(json, "over_limit", view->is_over_limit);
    json_end_object(json);
    json_begin_array(json, "notes");
    ARRAY_FOR_EACH(note, &view->levelling->notes)
        json_string(json, NULL, *note);
    json_end_array(json);
    json_begin_array(json, "functions");
    for (size_t i = 0; i < view->rows; i++)
        write_function(json, comparison, &comparison->functions.items[i]);
    json_end_array(json);
}
