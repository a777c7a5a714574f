#include "sourcemap/map.h"

#include "base/search.h"
#include "base/sort.h"
#include "base/text.h"
#include "jitdump/v8_names.h"
#include "sourcemap/urls.h"

#define UTF8_MARK "\xef\xbb\xbf"
#define GUARD_LINE ")]}" /* which keeps a browser from running the map */

enum field {
    COLUMN,
    SOURCE,
    ORIGINAL_LINE,
    ORIGINAL_COLUMN,
    NAME,
    FIELD_COUNT,
};

/* One section of an index map, or all of any other. */
struct section {
    struct source_map *map;
    const char *path;
    struct error *error;
    int64_t line, column; /* where it starts, from 0 */
    size_t first_source, first_name;
};

static bool refuse(const struct section *section, const char *cause)
{
    return FAIL(section->error, section->path, NO_OFFSET, "its source map %s", cause);
}

static char *source_path(const char *root, const char *source, const char *base)
{
    if (!root || !*root || url_has_scheme(source))
        return url_resolve(source, base);
    char *joined = string_format("%s%s%s", root, text_ends_with(root, "/") ? "" : "/", source);
    char *path = url_resolve(joined, base);
    free(joined);
    return path;
}

static void add_lists(struct section *section, const json_t *json)
{
    struct source_map *map = section->map;
    section->first_source = map->sources.count;
    section->first_name = map->names.count;
    const char *root = json_string_value(json_object_get(json, "sourceRoot"));
    const json_t *sources = json_object_get(json, "sources");
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const char *source = json_string_value(json_array_get(sources, i));
        const json_t *content = json_array_get(json_object_get(json, "sourcesContent"), i);
        struct map_source *added = ARRAY_PUSH(&map->sources);
        *added = (struct map_source){
            .path = source && *source ? source_path(root, source, section->path) : NULL,
            .content = json_string_value(content),
            .content_size = json_string_length(content)};
        if (added->content_size)
            code_init(&added->code, added->content, added->content_size);
    }
    const json_t *names = json_object_get(json, "names");
    for (size_t i = 0; i < json_array_size(names); i++)
        *ARRAY_PUSH(&map->names) = json_string_value(json_array_get(names, i));
}

/* Adds the next number to `field`, which must stay in 31 bits. */
static bool add_number(const char **text, int64_t *field)
{
    uint64_t bits = 0;
    int digit;
    unsigned shift = 0;
    do {
        digit = base64_digit(**text);
        if (digit < 0 || shift > 30)
            return false;
        bits |= (uint64_t)(digit & 31) << shift;
        shift += 5;
        ++*text;
    } while (digit & 32);
    *field += bits & 1 ? -(int64_t)(bits >> 1) : (int64_t)(bits >> 1);
    return *field >= 0 && *field < INT32_MAX;
}

static uint64_t position_at(int64_t line, int64_t column)
{
    return v8_position((uint32_t)line + 1, (uint32_t)column + 1);
}

static bool add_segment(const struct section *section, int64_t line, const int64_t *fields,
                        size_t count)
{
    struct source_map *map = section->map;
    size_t source = section->first_source + (size_t)fields[SOURCE];
    size_t name = section->first_name + (size_t)fields[NAME];
    bool has_source = count > ORIGINAL_COLUMN, has_name = count > NAME;
    if (count > 1 && !has_source)
        return refuse(section, "has a mapping that is cut short");
    if ((has_source && source >= map->sources.count) || (has_name && name >= map->names.count))
        return refuse(section, "refers to a source or a name that it does not list");
    if (map->segments.count == MAP_MAX_SEGMENTS)
        return refuse(section, "is past the limit of 32 Mi mappings");
    *ARRAY_PUSH(&map->segments) = (struct map_segment){
        position_at(section->line + line, fields[COLUMN] + (line ? 0 : section->column)),
        position_at(fields[ORIGINAL_LINE], fields[ORIGINAL_COLUMN]),
        has_source && map->sources.items[source].path ? (uint32_t)source : NO_INDEX,
        has_name && map->names.items[name] ? (uint32_t)name : NO_INDEX};
    return true;
}

static bool add_mappings(const struct section *section, const char *mappings)
{
    int64_t fields[FIELD_COUNT] = {0}, line = 0;
    for (const char *next = mappings; *next; next += *next != 0) {
        size_t count = 0;
        for (; *next && *next != ',' && *next != ';'; count++)
            if (count == FIELD_COUNT || !add_number(&next, &fields[count]))
                return FAIL(section->error, section->path, NO_OFFSET,
                            "its source map has a bad number at character %td of the mappings",
                            next - mappings);
        if (count && !add_segment(section, line, fields, count))
            return false;
        if (*next == ';') {
            line++;
            fields[COLUMN] = 0;
        }
    }
    return true;
}

static bool add_section(struct section *section, const json_t *json)
{
    const char *mappings = json_string_value(json_object_get(json, "mappings"));
    if (json_integer_value(json_object_get(json, "version")) != 3)
        return refuse(section, "is not of version 3");
    if (!mappings || !json_is_array(json_object_get(json, "sources")))
        return refuse(section, "lacks its mappings or its sources");
    add_lists(section, json);
    return add_mappings(section, mappings);
}

static bool add_sections(struct section *section, const json_t *sections)
{
    for (size_t i = 0; i < json_array_size(sections); i++) {
        int line, column;
        json_t *json;
        if (json_unpack(json_array_get(sections, i), "{s{sisi}so}", "offset", "line", &line,
                        "column", &column, "map", &json) ||
            line < 0 || column < 0)
            return refuse(section, "has a section without its offset or its map");
        section->line = line;
        section->column = column;
        /* The section before ends here. */
        if (!add_segment(section, 0, (int64_t[FIELD_COUNT]){0}, 1) || !add_section(section, json))
            return false;
    }
    return true;
}

bool source_map_take(struct source_map *map, json_t *json, const char *path, struct error *error)
{
    *map = (struct source_map){.json = json_incref(json)};
    struct section section = {.map = map, .path = path, .error = error};
    const json_t *sections = json_object_get(json, "sections");
    if (!(json_is_array(sections) ? add_sections(&section, sections) : add_section(&section, json)))
        return false;
    ARRAY_SORT_BY(&map->segments, generated);
    return true;
}

bool source_map_parse(struct source_map *map, const char *text, size_t size, const char *path,
                      struct error *error)
{
    *map = (struct source_map){0};
    size_t start = text_starts_with(text, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
    start += text_starts_with(text + start, GUARD_LINE) ? strcspn(text + start, "\n") : 0;
    json_error_t fault;
    json_t *json = json_loadb(text + start, size - start, JSON_ALLOW_NUL, &fault);
    if (!json)
        return FAIL(error, path, NO_OFFSET, "its source map is not JSON at byte %zu: %s",
                    start + (size_t)fault.position, fault.text);
    bool ok = source_map_take(map, json, path, error);
    json_decref(json);
    return ok;
}

void source_map_free(struct source_map *map)
{
    ARRAY_FOR_EACH(source, &map->sources) {
        free(source->path);
        code_free(&source->code);
    }
    free(map->sources.items);
    free(map->names.items);
    free(map->segments.items);
    json_decref(map->json);
}

const struct map_segment *source_map_find(const struct source_map *map, uint64_t generated)
{
    const struct map_segment *segments = map->segments.items;
    size_t started = COUNT_PASSING(map->segments.count, i, segments[i].generated <= generated);
    const struct map_segment *last = started ? &segments[started - 1] : NULL;
    return last && v8_line_of(last->generated) == v8_line_of(generated) && last->source != NO_INDEX
               ? last
               : NULL;
}
