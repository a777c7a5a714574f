#include "sourcemap/source_maps.h"

#include <inttypes.h>

#include "base/text.h"
#include "jitdump/v8_names.h"
#include "sourcemap/finder.h"
#include "sourcemap/function_names.h"
#include "sourcemap/operators.h"
#include "sourcemap/witness.h"

/* After the name of a file, it makes one for the code that the file was compiled to. */
#define COMPILED_MARK "[compiled]"

struct source_text {
    const struct map_source *source; /* NULL if the file on disk serves */
    bool is_compared;
};

/* A script whose positions stand as they were logged. */
struct plain_script {
    const struct dump *dump;
    const char *file;
    size_t length;
};

struct source_maps {
    enum source_map_use use;
    pthread_mutex_t lock;
    struct script_finder finder;
    struct number_map listed; /* the scripts whose texts are among these: */
    struct string_set text_paths;
    ARRAY(struct source_text) texts; /* by the number of the path */
    struct number_map plain_scripts; /* by dump and file: a pointer */
    /* Most programs have no map, and one script has most of their code. This spares it the lock. */
    _Atomic(const struct plain_script *) last_plain;
};

struct source_maps *source_maps_create(enum source_map_use use, unsigned input_flags,
                                       struct warnings *warnings)
{
    struct source_maps *maps = memory_zeroed(1, sizeof *maps);
    *maps = (struct source_maps){.use = use,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .finder = {.input_flags = input_flags,
                                            .keeps_copies = use == SOURCE_MAPS_KEEP,
                                            .warnings = warnings}};
    return maps;
}

void source_maps_destroy(struct source_maps *maps)
{
    if (!maps)
        return;
    script_finder_free(&maps->finder);
    ARRAY_FOR_EACH(entry, &maps->plain_scripts.entries)
        free((void *)(uintptr_t)entry->value);
    number_map_free(&maps->plain_scripts);
    number_map_free(&maps->listed);
    string_set_free(&maps->text_paths);
    free(maps->texts.items);
    free(maps);
}

static bool applies_to(const struct source_maps *maps, const struct dump *dump)
{
    return maps->use != SOURCE_MAPS_IGNORE && dump_is_from_v8(dump);
}

static void list_texts(struct source_maps *maps, const struct script *script)
{
    uint64_t *is_listed = number_map_at(&maps->listed, (uintptr_t)script, 0);
    if (*is_listed)
        return;
    *is_listed = true;
    ARRAY_FOR_EACH(source, &script->map.sources)
        if (source->path && source->content_size &&
            string_set_add(&maps->text_paths, source->path) == maps->texts.count)
            *ARRAY_PUSH(&maps->texts) = (struct source_text){.source = source};
}

static void remember_plain(struct source_maps *maps, const struct dump *dump, const char *kept_file)
{
    uint64_t *known = number_map_at(&maps->plain_scripts, (uintptr_t)dump, (uintptr_t)kept_file);
    struct plain_script plain = {dump, kept_file, strlen(kept_file)};
    if (!*known)
        *known = (uintptr_t)memory_copy(&plain, sizeof plain);
    maps->last_plain = (const struct plain_script *)(uintptr_t)*known;
}

/* Whether the text starts with the last plain script's file, and then has `next`. */
static bool is_last_plain(const struct source_maps *maps, const struct dump *dump, const char *text,
                          char next)
{
    const struct plain_script *plain = maps->last_plain;
    return plain && plain->dump == dump && strncmp(text, plain->file, plain->length) == 0 &&
           text[plain->length] == next;
}

static struct found_script find(struct source_maps *maps, const struct dump *dump, const char *file)
{
    if ((*file != '/' && !text_starts_with(file, "file:")) || is_last_plain(maps, dump, file, 0))
        return (struct found_script){0};
    pthread_mutex_lock(&maps->lock);
    struct found_script found = script_finder_find(&maps->finder, dump, &file);
    if (found.script)
        list_texts(maps, found.script);
    else if (!found.is_in_memory)
        remember_plain(maps, dump, file);
    pthread_mutex_unlock(&maps->lock);
    return found;
}

static char *spell(const char *function, const char *file, const char *mark, uint64_t start)
{
    return string_format("%s %s%s:%" PRIu32 ":%" PRIu32, function, file, mark, v8_line_of(start),
                         (uint32_t)start);
}

/* "FUNCTION FILE:LINE:COLUMN" in the source, or NULL if the function has none. */
static char *original_of(struct found_script found, const char *function, uint64_t start)
{
    const struct source_map *map = &found.script->map;
    start = position_in_code(start, found.shift);
    const struct map_segment *segment = source_map_find(map, start);
    /* The script itself, and what tsx wraps it in, stand for the whole of a single source. */
    if (!*function && (start == v8_position(1, 1) || (!segment && v8_line_of(start) == 1)))
        return map->sources.count == 1 && map->sources.items->path
                   ? spell("", map->sources.items->path, "", v8_position(1, 1))
                   : NULL;
    if (!segment)
        return NULL;
    char *name = original_function_name(&found.script->code, map, start, function);
    char *whole = spell(name, map->sources.items[segment->source].path, "", segment->original);
    free(name);
    return whole;
}

static bool is_known(struct source_maps *maps, const struct dump *dump, const char *file)
{
    pthread_mutex_lock(&maps->lock);
    bool is_known = script_finder_knows(&maps->finder, dump, file);
    pthread_mutex_unlock(&maps->lock);
    return is_known;
}

static const char *map_name(struct source_maps *maps, const struct dump *dump, const char *name,
                            bool may_read)
{
    struct v8_name parts;
    const char *blank = applies_to(maps, dump) ? strchr(name, ' ') : NULL;
    if (!blank || !strchr(blank, '/') || is_last_plain(maps, dump, blank + 1, ':') ||
        !v8_name_parse(name, &parts) || !parts.start)
        return name;
    size_t file_start = v8_name_file_start(&parts);
    if (!file_start)
        return name;
    char *function = memory_require(strndup(parts.function, parts.file_end));
    const char *file = function + file_start;
    function[file_start - 1] = 0;
    struct found_script found =
        may_read || is_known(maps, dump, file) ? find(maps, dump, file) : (struct found_script){0};
    char *original = found.script ? original_of(found, function, parts.start) : NULL;
    if (!original && found.is_in_memory)
        original = spell(function, file, COMPILED_MARK, parts.start);
    if (original) {
        char *whole = string_format("%.*s%s", (int)(parts.function - name), name, original);
        name = dump_keep_string(dump, whole, strlen(whole));
        free(whole);
    }
    free(original);
    free(function);
    return name;
}

const char *source_maps_name(struct source_maps *maps, const struct dump *dump, const char *name)
{
    return map_name(maps, dump, name, true);
}

const char *source_maps_known_name(struct source_maps *maps, const struct dump *dump,
                                   const char *name)
{
    return map_name(maps, dump, name, false);
}

static void map_row(struct line_row *row, struct found_script found)
{
    const struct source_map *map = found.script ? &found.script->map : NULL;
    uint64_t position = position_in_code(v8_position(row->line, row->column), found.shift);
    const struct map_segment *segment = map && row->column ? source_map_find(map, position) : NULL;
    if (segment) {
        uint64_t original = original_position(&found.script->code, map, segment, position);
        *row = (struct line_row){row->offset, v8_line_of(original), (uint32_t)original,
                                 map->sources.items[segment->source].path};
    } else if (found.is_in_memory || (map && !row->column)) {
        /* Baseline code has no columns, and the script's line could be any in the source. */
        *row = (struct line_row){.offset = row->offset, .file = ""};
    }
}

static bool map_rows(struct source_maps *maps, const struct dump *dump, struct line_table *lines)
{
    const char *file = "";
    struct found_script found = {0};
    bool has_map = false;
    ARRAY_FOR_EACH(row, &lines->rows) {
        if (!row->line)
            continue;
        if (row->file != file && strcmp(row->file, file) != 0)
            found = find(maps, dump, row->file);
        file = row->file;
        if (found.script || found.is_in_memory)
            map_row(row, found);
        has_map |= found.script != NULL;
    }
    return has_map;
}

bool source_maps_apply(struct source_maps *maps, const struct dump *dump, struct line_table *lines,
                       struct inline_tree *inlines)
{
    if (!applies_to(maps, dump))
        return false;
    /* V8 does not log where a call was inlined, so a site has only its name to change. */
    ARRAY_FOR_EACH(site, &inlines->sites)
        site->name = source_maps_name(maps, dump, site->name);
    return lines && map_rows(maps, dump, lines);
}

static bool is_on_disk(const struct map_source *source)
{
    struct whole_file file;
    struct error ignored;
    bool is_same =
        whole_file_read(&file, source->path, INPUT_ANY_OWNER, STORE_MAX_SIZE, &ignored) &&
        file.size == source->content_size && memcmp(file.text, source->content, file.size) == 0;
    free(file.text);
    return is_same;
}

bool source_maps_text(struct source_maps *maps, const char *file, struct cursor *text)
{
    pthread_mutex_lock(&maps->lock);
    uint32_t number = string_set_find(&maps->text_paths, file);
    struct source_text *known = number == NO_INDEX ? NULL : &maps->texts.items[number];
    if (known && !known->is_compared)
        *known = (struct source_text){is_on_disk(known->source) ? NULL : known->source, true};
    const struct map_source *source = known ? known->source : NULL;
    pthread_mutex_unlock(&maps->lock);
    if (source)
        *text = cursor_over(source->content, source->content_size, false);
    return source;
}
