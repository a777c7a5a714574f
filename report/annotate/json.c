/* An annotation as JSON. */
#include "report/annotate/annotation.h"
#include "report/cost_json.h"
#include "report/definitions.h"

static void json_weight(struct json *json, const struct weight *weight)
{
    json_cost(json, "self", weight->self);
    json_cost(json, "total", weight->total);
}

static void json_place(struct json *json, const struct profile *profile, uint32_t index)
{
    const struct place *place = &profile->places.items[index];
    json_string(json, "file", index == NO_PLACE ? NULL : profile_text(profile, place->file));
    json_unsigned(json, "line", place->line);
}

static const char *name_or_null(const struct profile *profile, uint32_t function)
{
    return function == NO_INDEX ? NULL : readable_name(profile, function);
}

static void json_file(struct json *json, const struct annotated_file *file)
{
    json_begin_object(json, NULL);
    json_string(json, "path", file->path);
    json_bool(json, "newer", file->text.is_newer);
    json_string(json, "problem", file->lack);
    json_begin_array(json, "lines");
    for (size_t i = 0; i < file->line_count; i++) {
        uint32_t line = file->lines[i].line;
        json_begin_object(json, NULL);
        json_unsigned(json, "line", line);
        json_string(json, "text",
                    line <= file->text.lines.count ? file->text.lines.items[line - 1] : NULL);
        json_weight(json, &file->lines[i].weight);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void json_instruction(struct json *json, const struct profile *profile,
                             const struct code *code, const struct instruction *instruction)
{
    json_begin_object(json, NULL);
    json_address(json, "address", code->address + instruction->offset);
    json_unsigned(json, "size", instruction->size);
    json_string(json, "text", instruction->text);
    if (instruction->location != NO_INDEX) {
        const struct location *location = &profile->locations.items[instruction->location];
        json_string(json, "function", readable_name(profile, location->function));
        json_place(json, profile, location->place);
        json_string(json, "callee", name_or_null(profile, instruction->callee));
        json_weight(json, &instruction->weight);
    }
    json_end_object(json);
}

static void json_assembly(struct json *json, const struct profile *profile,
                          const struct assembly *assembly)
{
    const struct code *code = &profile->codes.items[assembly->tally->code];
    json_begin_object(json, NULL);
    json_string(json, "name", function_name(profile, code->function));
    json_bool(json, "inlined", !assembly->tally->is_own);
    json_string(json, "tier", tier_names[assembly->tally->tier]);
    json_signed(json, "pid", (int32_t)code->pid);
    json_signed(json, "time", code->time);
    json_address(json, "address", code->address);
    json_unsigned(json, "size", code->size);
    json_weight(json, &assembly->tally->weight);
    json_string(json, "problem", assembly->lack);
    json_begin_array(json, "instructions");
    ARRAY_FOR_EACH(instruction, &assembly->instructions)
        json_instruction(json, profile, code, instruction);
    json_end_array(json);
    json_end_object(json);
}

void annotation_json(const struct annotation *annotation, struct json *json)
{
    const struct profile *profile = annotation->profile;
    const struct definition *definition = &profile->definitions.items[annotation->tally.definition];
    json_cost(json, "profile", profile->total);
    json_string(json, "name", profile_text(profile, definition->name));
    json_place(json, profile, definition_place(definition));
    json_weight(json, &annotation->tally.whole);
    json_begin_array(json, "files");
    ARRAY_FOR_EACH(file, &annotation->files)
        json_file(json, file);
    json_end_array(json);
    json_begin_array(json, "no_line");
    ARRAY_FOR_EACH(gap, &annotation->tally.gaps) {
        json_begin_object(json, NULL);
        json_string(json, "tier", tier_names[gap->tier]);
        json_string(json, "inlined", name_or_null(profile, gap->inlined));
        json_weight(json, &gap->weight);
        json_end_object(json);
    }
    json_end_array(json);
    if (!annotation->has_assembly)
        return;
    json_begin_array(json, "compilations");
    ARRAY_FOR_EACH(assembly, &annotation->assemblies)
        json_assembly(json, profile, assembly);
    json_end_array(json);
}
