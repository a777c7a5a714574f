#include "report/definitions.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/spellings/lookup.h"

static struct reading read_function(const struct profile *profile, const struct function *function,
                                    const char *demangled, struct entry_line entry)
{
    const struct module *module = &profile->modules.items[function->module];
    if (module->kind == CODE_JIT && function->is_named)
        return spelling_read_generated(profile->runtimes, profile_text(profile, function->name),
                                       entry);
    if (module->kind == CODE_NATIVE)
        return spelling_read_native(profile->runtimes, profile_text(profile, module->path),
                                    function->is_named ? demangled : NULL, entry);
    return (struct reading){.category =
                                module->kind == CODE_KERNEL ? CATEGORY_KERNEL : CATEGORY_UNKNOWN};
}

void define_function(struct profile *profile, struct function *function, const char *demangled,
                     struct entry_line entry)
{
    struct reading reading = read_function(profile, function, demangled, entry);
    struct definition definition = {.module = function->module,
                                    .category = reading.category,
                                    .is_stand_in = reading.is_stand_in};
    definition.name =
        reading.name && *reading.name ? profile_string(profile, reading.name) : function->name;
    definition.variant = profile_string(profile, reading.variant ? reading.variant : "");
    definition.place = profile_place(profile, reading.file, reading.line, reading.column);
    function->definition = profile_definition(profile, definition);
    function->tier = reading.tier;
    reading_free(&reading);
}

void note_sampled_line(struct profile *profile, uint32_t function, const char *file, uint32_t line)
{
    struct definition *definition =
        &profile->definitions.items[profile->functions.items[function].definition];
    if (!line || definition->is_stand_in || !profile->functions.items[function].is_named ||
        profile->places.items[definition->place].line)
        return;
    const struct place *first = &profile->places.items[definition->first_place];
    if (!first->line || line < first->line)
        definition->first_place = profile_place(profile, file, line, 0);
}

static char *place_text(const struct profile *profile, uint32_t index, uint32_t name)
{
    const struct place *place = &profile->places.items[index];
    const char *file = profile_text(profile, place->file);
    if (place->column && strcmp(profile_text(profile, name), ANONYMOUS_NAME) == 0)
        return string_format("%s:%" PRIu32 ":%" PRIu32, file, place->line, place->column);
    return place->line ? string_format("%s:%" PRIu32, file, place->line) : string_copy(file);
}

char *definition_source(const struct profile *profile, const struct definition *definition)
{
    return place_text(profile, definition_place(definition), definition->name);
}

char *group_label(const struct profile *profile, uint32_t function, enum grouping grouping)
{
    if (grouping == BY_LOGGED_NAME)
        return string_copy(function_name(profile, function));
    const struct definition *definition = function_definition(profile, function);
    char *source = place_text(profile, definition->place, definition->name);
    char *label =
        string_format("%s%s%s", readable_name(profile, function), *source ? " " : "", source);
    free(source);
    return label;
}
