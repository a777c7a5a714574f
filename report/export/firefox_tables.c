#include "report/export/firefox_tables.h"

#include "base/buffer.h"
#include "base/files/file.h"
#include "report/definitions.h"

#define RESOURCE_IS_LIBRARY 1u
#define DEEPEST_INLINING 255u /* the profiler keeps it in a byte */

/* A location's category depends on its callers, so it may give several frames. */
struct frame {
    uint32_t location;
    uint32_t category;
};

struct stack_row {
    uint32_t parent; /* or NO_INDEX */
    uint32_t frame;
};

/* A function's row is its definition, and a resource's is its module. */
struct tables {
    struct json *json;
    const struct profile *profile;
    ARRAY(struct frame) frames;
    struct number_map frame_index;
    ARRAY(struct stack_row) stacks;
    struct number_map sources; /* by file; a source's row is its place among the entries */
};

static void write_nulls(struct json *json, const char *key, size_t rows)
{
    FIREFOX_COLUMN(json, key, rows, json_string(json, NULL, NULL));
}

static void write_line(struct json *json, uint32_t line)
{
    if (line)
        json_unsigned(json, NULL, line);
    else
        json_string(json, NULL, NULL);
}

void firefox_begin_table(struct json *json, const char *key, size_t rows)
{
    json_begin_object(json, key);
    json_unsigned(json, "length", rows);
}

static void write_empty_table(struct json *json, const char *key, const char *const *columns)
{
    firefox_begin_table(json, key, 0);
    for (; *columns; columns++)
        write_nulls(json, *columns, 0);
    json_end_object(json);
}

static uint32_t add_stack(struct tables *tables, uint32_t parent, struct frame frame)
{
    uint64_t *known = number_map_at(&tables->frame_index, frame.location, frame.category);
    if (!*known) {
        *ARRAY_PUSH(&tables->frames) = frame;
        *known = tables->frames.count;
    }
    *ARRAY_PUSH(&tables->stacks) = (struct stack_row){parent, (uint32_t)*known - 1};
    return (uint32_t)tables->stacks.count - 1;
}

/* A process is no frame here, since each thread has its own tree. */
static uint32_t *list_stacks(struct tables *tables)
{
    const struct profile *profile = tables->profile;
    uint32_t *by_node = memory_zeroed(profile->nodes.count, sizeof *by_node);
    for (size_t i = 0; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        by_node[i] = node->parent == NO_INDEX
                         ? NO_INDEX
                         : add_stack(tables, by_node[node->parent],
                                     (struct frame){node->location, node->activity});
    }
    uint32_t *by_stack = memory_zeroed(profile->stacks.count, sizeof *by_stack);
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack *stack = &profile->stacks.items[i];
        const struct node *leaf = &profile->nodes.items[stack->leaf];
        uint32_t category = profile->threads.items[stack->thread].is_waiting
                                ? FIREFOX_IDLE
                                : stack_activity(profile, stack);
        if (category == leaf->activity && leaf->parent != NO_INDEX)
            by_stack[i] = by_node[stack->leaf];
        else
            by_stack[i] =
                add_stack(tables, leaf->parent == NO_INDEX ? NO_INDEX : by_node[leaf->parent],
                          (struct frame){leaf->location, category});
    }
    free(by_node);
    return by_stack;
}

static uint32_t file_of(const struct profile *profile, size_t definition)
{
    return profile->places.items[definition_place(&profile->definitions.items[definition])].file;
}

static void list_sources(struct tables *tables)
{
    for (size_t i = 0; i < tables->profile->definitions.count; i++)
        if (file_of(tables->profile, i)) {
            uint64_t *row = number_map_at(&tables->sources, file_of(tables->profile, i), 0);
            *row = *row ? *row : tables->sources.entries.count;
        }
}

static void write_stacks(const struct tables *tables)
{
    struct json *json = tables->json;
    const struct stack_row *rows = tables->stacks.items;
    size_t count = tables->stacks.count;
    firefox_begin_table(json, "stackTable", count);
    FIREFOX_COLUMN(json, "frame", count, json_unsigned(json, NULL, rows[i].frame));
    FIREFOX_COLUMN(json, "prefixOffset", count,
                   json_unsigned(json, NULL, rows[i].parent == NO_INDEX ? 0 : i - rows[i].parent));
    json_end_object(json);
}

static unsigned inline_depth(const struct profile *profile, uint32_t location)
{
    unsigned depth = 0;
    while ((location = profile->locations.items[location].inlined_into) != NO_INDEX &&
           depth < DEEPEST_INLINING)
        depth++;
    return depth;
}

static uint32_t definition_of(const struct profile *profile, uint32_t location)
{
    return profile->functions.items[profile->locations.items[location].function].definition;
}

/* The profiler takes every line for one of the function's own file. */
static uint32_t line_of(const struct tables *tables, uint32_t location)
{
    const struct profile *profile = tables->profile;
    const struct place *place = &profile->places.items[profile->locations.items[location].place];
    return place->file == file_of(tables->profile, definition_of(profile, location)) ? place->line
                                                                                     : 0;
}

static void write_frames(const struct tables *tables)
{
    struct json *json = tables->json;
    const struct frame *frames = tables->frames.items;
    size_t count = tables->frames.count;
    firefox_begin_table(json, "frameTable", count);
    FIREFOX_COLUMN(json, "func", count,
                   json_unsigned(json, NULL, definition_of(tables->profile, frames[i].location)));
    FIREFOX_COLUMN(json, "category", count, json_unsigned(json, NULL, frames[i].category));
    FIREFOX_COLUMN(json, "subcategory", count, json_unsigned(json, NULL, 0));
    FIREFOX_COLUMN(json, "line", count, write_line(json, line_of(tables, frames[i].location)));
    FIREFOX_COLUMN(json, "inlineDepth", count,
                   json_unsigned(json, NULL, inline_depth(tables->profile, frames[i].location)));
    FIREFOX_COLUMN(json, "address", count, json_signed(json, NULL, -1));
    FIREFOX_COLUMN(json, "lib", count, json_signed(json, NULL, -1));
    write_nulls(json, "column", count);
    write_nulls(json, "nativeSymbol", count);
    write_nulls(json, "innerWindowID", count);
    write_nulls(json, "originalLocation", count);
    json_end_object(json);
}

static void write_source_of(const struct tables *tables, size_t definition)
{
    const uint64_t *row =
        number_map_find(&tables->sources, file_of(tables->profile, definition), 0);
    if (row)
        json_unsigned(tables->json, NULL, *row - 1);
    else
        json_string(tables->json, NULL, NULL);
}

/* "JavaScript only" then shows the program's functions, whatever its language. */
static bool is_script(const struct definition *definition)
{
    return definition->category == CATEGORY_USER || definition->category == CATEGORY_LIBRARY;
}

static void write_functions(const struct tables *tables)
{
    struct json *json = tables->json;
    const struct definition *rows = tables->profile->definitions.items;
    const struct place *places = tables->profile->places.items;
    size_t count = tables->profile->definitions.count;
    firefox_begin_table(json, "funcTable", count);
    FIREFOX_COLUMN(json, "name", count, json_unsigned(json, NULL, rows[i].name));
    FIREFOX_COLUMN(json, "isJS", count, json_bool(json, NULL, is_script(&rows[i])));
    FIREFOX_COLUMN(json, "relevantForJS", count, json_bool(json, NULL, false));
    FIREFOX_COLUMN(json, "resource", count,
                   json_signed(json, NULL, is_script(&rows[i]) ? -1 : (int64_t)rows[i].module));
    FIREFOX_COLUMN(json, "source", count, write_source_of(tables, i));
    FIREFOX_COLUMN(json, "lineNumber", count, write_line(json, places[rows[i].place].line));
    FIREFOX_COLUMN(json, "columnNumber", count, write_line(json, places[rows[i].place].column));
    write_nulls(json, "originalLocation", count);
    json_end_object(json);
}

static void write_resources(struct json *json, const struct profile *profile)
{
    size_t count = profile->modules.count;
    firefox_begin_table(json, "resourceTable", count);
    FIREFOX_COLUMN(json, "name", count,
                   json_unsigned(json, NULL, profile->strings.strings.count + TIER_COUNT + i));
    FIREFOX_COLUMN(json, "type", count, json_unsigned(json, NULL, RESOURCE_IS_LIBRARY));
    write_nulls(json, "host", count);
    json_end_object(json);
}

/* The profiler could not flag a file that changed since, so that one is left out. */
static void write_content(struct json *json, const struct source_shelf *shelf, const char *path)
{
    struct source_file file;
    struct error error;
    struct buffer text = {0};
    bool is_right = source_file_read(&file, shelf, path, &error) && !file.is_newer;
    ARRAY_FOR_EACH(line, &file.lines) {
        buffer_bytes(&text, *line, strlen(*line));
        buffer_bytes(&text, "\n", 1);
    }
    buffer_string(&text, "");
    json_string(json, NULL, is_right ? (const char *)text.items : NULL);
    free(text.items);
    source_file_free(&file);
}

static void write_contents(const struct tables *tables, const struct source_shelf *shelf)
{
    const struct profile *profile = tables->profile;
    bool *is_sampled = memory_zeroed(profile->strings.strings.count, sizeof *is_sampled);
    ARRAY_FOR_EACH(frame, &tables->frames)
        is_sampled[file_of(tables->profile, definition_of(profile, frame->location))] = true;
    json_begin_array(tables->json, "content");
    ARRAY_FOR_EACH(source, &tables->sources.entries)
        if (shelf && is_sampled[source->first])
            write_content(tables->json, shelf, profile_text(profile, (uint32_t)source->first));
        else
            json_string(tables->json, NULL, NULL);
    json_end_array(tables->json);
    free(is_sampled);
}

static void write_sources(const struct tables *tables, const struct source_shelf *shelf)
{
    struct json *json = tables->json;
    const struct number_map *sources = &tables->sources;
    size_t count = sources->entries.count;
    firefox_begin_table(json, "sources", count);
    FIREFOX_COLUMN(json, "filename", count,
                   json_unsigned(json, NULL, sources->entries.items[i].first));
    FIREFOX_COLUMN(json, "startLine", count, json_unsigned(json, NULL, 1));
    FIREFOX_COLUMN(json, "startColumn", count, json_unsigned(json, NULL, 1));
    write_nulls(json, "id", count);
    write_nulls(json, "sourceMapURL", count);
    write_contents(tables, shelf);
    json_end_object(json);
}

static void write_strings(struct json *json, const struct profile *profile)
{
    json_begin_array(json, "stringArray");
    ARRAY_FOR_EACH(text, &profile->strings.strings)
        json_string(json, NULL, *text);
    for (int tier = 0; tier < TIER_COUNT; tier++)
        json_string(json, NULL, tier_names[tier]);
    ARRAY_FOR_EACH(module, &profile->modules)
        json_string(json, NULL, path_base(profile_text(profile, module->path)));
    json_end_array(json);
}

uint32_t *firefox_write_shared(struct json *json, const struct profile *profile,
                               const struct source_shelf *shelf)
{
    struct tables tables = {.json = json, .profile = profile};
    uint32_t *stack_rows = list_stacks(&tables);
    list_sources(&tables);
    json_begin_object(json, "shared");
    write_stacks(&tables);
    write_frames(&tables);
    write_functions(&tables);
    write_resources(json, profile);
    write_sources(&tables, shelf);
    write_empty_table(json, "nativeSymbols",
                      (const char *[]){"libIndex", "address", "name", "functionSize", NULL});
    write_empty_table(json, "sourceLocationTable",
                      (const char *[]){"source", "line", "column", NULL});
    write_strings(json, profile);
    json_end_object(json);

    free(tables.frames.items);
    number_map_free(&tables.frame_index);
    free(tables.stacks.items);
    number_map_free(&tables.sources);
    return stack_rows;
}
