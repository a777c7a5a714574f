/* The input is a script, a NUL, and the source map beside it, which is also an entry of tsx's
 * cache. */
#include <unistd.h>

#include "base/number.h"
#include "jitdump/v8_names.h"
#include "sourcemap/function_names.h"
#include "sourcemap/operators.h"
#include "sourcemap/script.h"
#include "sourcemap/tsx_cache.h"
#include "sourcemap/tsx_note.h"
#include "tests/fuzz/harness.h"

static void look_up(const struct script *script, const char *at)
{
    const struct source_map *map = &script->map;
    uint64_t position = code_position(&script->code, at);
    REQUIRE(code_at(&script->code, position) == at);
    const struct map_segment *segment = source_map_find(map, position);
    if (!segment)
        return;
    REQUIRE(segment->generated <= position && segment->source < map->sources.count);
    REQUIRE(map->sources.items[segment->source].path);
    REQUIRE(v8_line_of(original_position(&script->code, map, segment, position)) > 0);
    free(original_function_name(&script->code, map, position, "f"));
    free(original_function_name(&script->code, map, position, ""));
    free(original_function_name(&script->code, map, position, "a.f"));
}

static void try_script(struct script *script)
{
    if (script && script->has_map)
        for (const char *at = code_start(&script->code); *at; at++)
            look_up(script, at);
    script_free(script);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    harness_begin();
    size_t script_size = strnlen((const char *)bytes, size);
    size_t map_start = (size_t)min_u64(script_size + 1, size);
    harness_write_file("a.js", bytes, script_size);
    harness_write_file("a.js.map", bytes + map_start, size - map_start);
    harness_write_file(NOTE_TSX_ENTRIES "1", "a.js.map\n", strlen("a.js.map\n"));

    struct store store = {.folder = memory_require(getcwd(NULL, 0))};
    char *path = string_format("%s/a.js", store.folder);
    struct warnings warnings = {0};
    if (script_may_have_map(&store, path, &warnings))
        try_script(script_read(&store, path, &warnings));
    try_script(script_read_compiled(&store, "a.js.map"));
    struct tsx_entries entries = {0};
    tsx_entries_add_noted(&entries, &store, 1);
    tsx_entries_free(&entries);
    warnings_free(&warnings);
    free(path);
    free(store.folder);
    return 0;
}
