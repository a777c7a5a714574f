#include "sourcemap/script.h"

#include <errno.h>

#include "base/text.h"
#include "sourcemap/fit.h"
#include "sourcemap/urls.h"
#include "sourcemap/warning_kinds.h"

#define TAIL_SIZE 4096u
#define MAP_ENDING ".map"
/* How much older than its script a map may be: if the script does not name it, and if it does. */
#define ONE_BUILD (250 * MILLISECOND)
#define ONE_COPY (60 * SECOND)

/* NULL for a map that is in its URL. Free the result. */
static char *place_named(char *url, const char *script)
{
    if (!url || text_starts_with(url, "data:"))
        return NULL;
    url[strcspn(url, "?#")] = 0;
    return url_resolve(url, script);
}

/* Leaves `tail` empty if the file cannot be read. */
static size_t read_tail(const struct store *store, const char *path, char tail[TAIL_SIZE + 1])
{
    char *place = store_locate(store, path);
    struct input input;
    struct error ignored;
    size_t size = 0;
    if (input_open(&input, place, INPUT_ANY_OWNER, &ignored))
        size = (size_t)min_u64(input.size, TAIL_SIZE);
    if (size && !input_read(input.fd, place, input.size - size, tail, size, &ignored))
        size = 0;
    tail[size] = 0;
    input_close(&input);
    free(place);
    return size;
}

/* Many packages name a map and leave it out, which their users can do nothing about. */
static void note_missing_map(const char *script, const char *map, struct warnings *warnings)
{
    if (!strstr(script, "/node_modules/"))
        warnings_add(warnings, &warning_bad_source_map, script, NO_OFFSET,
                     "its source map, %s, is missing", map);
}

bool script_may_have_map(const struct store *store, const char *path, struct warnings *warnings)
{
    char tail[TAIL_SIZE + 1];
    size_t size = read_tail(store, path, tail);
    char *url = url_of_map(tail, size), *named = place_named(url, path);
    char *beside = string_format("%s" MAP_ENDING, path);
    bool is_missing = named && *named == '/' && !store_has(store, named);
    if (is_missing)
        note_missing_map(path, named, warnings);
    bool may = !is_missing && (url || may_end_inline_map(tail, size) || store_has(store, beside));
    free(beside);
    free(named);
    free(url);
    return may;
}

static bool map_fits_code(const struct script *script)
{
    struct fit fit = {0};
    ARRAY_FOR_EACH(segment, &script->map.segments)
        if (segment->source != NO_INDEX)
            fit_add_token(&fit, &script->code, segment->generated);
    return fit_holds(&fit);
}

struct reading {
    struct script *script;
    const struct store *store;
    const char *path;
    struct warnings *warnings;
};

static void parse_map(const struct reading *reading, const char *text, size_t size,
                      const char *holder)
{
    struct script *script = reading->script;
    struct error error;
    if (!source_map_parse(&script->map, text, size, holder, &error))
        warnings_add(reading->warnings, &warning_bad_source_map, NULL, NO_OFFSET, "%s",
                     error.message);
    else if (!map_fits_code(script))
        warnings_add(reading->warnings, &warning_stale_source_map, reading->path, NO_OFFSET,
                     "its source map was made for other code");
    else
        script->has_map = true;
}

static void read_map_file(const struct reading *reading, const char *path, bool is_named)
{
    struct script *script = reading->script;
    struct whole_file file;
    struct error error;
    if (!store_read(reading->store, path, &file, &error)) {
        if (error.system_code != ENOENT)
            warnings_add(reading->warnings, &warning_bad_source_map, NULL, NO_OFFSET, "%s",
                         error.message);
        else if (is_named)
            note_missing_map(reading->path, path, reading->warnings);
        return;
    }
    if (file.modified + (is_named ? ONE_COPY : ONE_BUILD) >= script->modified)
        parse_map(reading, file.text, file.size, path);
    else
        warnings_add(reading->warnings, &warning_stale_source_map, path, NO_OFFSET,
                     "is older than its script");
    if (script->has_map)
        store_keep(reading->store, path, &file);
    script->modified = max_u64(script->modified, file.modified);
    free(file.text);
}

static void read_map(const struct reading *reading, char *url)
{
    struct buffer data = {0};
    if (url && url_read_data(url, &data)) {
        buffer_u8(&data, 0);
        parse_map(reading, (const char *)data.items, data.count - 1, reading->path);
        free(data.items);
        return;
    }
    char *named = place_named(url, reading->path);
    char *beside = string_format("%s" MAP_ENDING, reading->path);
    if (named && *named == '/')
        read_map_file(reading, named, true);
    else if (named && !store_has(reading->store, beside))
        warnings_add(reading->warnings, &warning_bad_source_map, reading->path, NO_OFFSET,
                     "its source map is at %.200s, and nothing is fetched; save it as %s", named,
                     beside);
    else
        read_map_file(reading, beside, named);
    free(beside);
    free(named);
}

struct script *script_read(const struct store *store, const char *path, struct warnings *warnings)
{
    struct whole_file file;
    struct error ignored;
    if (!store_read(store, path, &file, &ignored))
        return NULL;
    struct script *script = memory_zeroed(1, sizeof *script);
    script->modified = file.modified;
    code_init(&script->code, file.text, file.size);
    store_keep(store, path, &file);
    char *url = url_of_map(file.text, file.size);
    free(file.text);
    read_map(&(struct reading){script, store, path, warnings}, url);
    free(url);
    return script;
}

struct script *script_read_compiled(const struct store *store, const char *path)
{
    struct whole_file file;
    struct error ignored;
    if (!store_read(store, path, &file, &ignored))
        return NULL;
    json_t *entry = json_loadb(file.text, file.size, JSON_ALLOW_NUL, NULL);
    const json_t *code = json_object_get(entry, "code");
    struct script *script = memory_zeroed(1, sizeof *script);
    *script = (struct script){.has_map = true, .modified = file.modified};
    if (json_is_string(code) &&
        source_map_take(&script->map, json_object_get(entry, "map"), path, &ignored)) {
        code_init(&script->code, json_string_value(code), json_string_length(code));
        store_keep(store, path, &file);
    } else {
        script_free(script);
        script = NULL;
    }
    json_decref(entry);
    free(file.text);
    return script;
}

void script_free(struct script *script)
{
    if (!script)
        return;
    code_free(&script->code);
    source_map_free(&script->map);
    free(script);
}
