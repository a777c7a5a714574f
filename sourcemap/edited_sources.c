#include "sourcemap/edited_sources.h"

#include "sourcemap/fit.h"
#include "sourcemap/warning_kinds.h"

struct suspect {
    struct code code; /* empty for a source that is not in doubt */
    struct fit fit;
};

static void read_if_edited(struct code *code, const struct map_source *source, uint64_t built,
                           uint64_t loaded)
{
    struct stat status;
    struct whole_file file;
    struct error ignored;
    if (source->content || !source->path || stat(source->path, &status) ||
        file_modified(&status) <= built || file_modified(&status) > loaded ||
        !whole_file_read(&file, source->path, INPUT_ANY_OWNER, STORE_MAX_SIZE, &ignored))
        return;
    code_init(code, file.text, file.size);
    free(file.text);
}

void drop_edited_sources(struct script *script, uint64_t loaded, struct warnings *warnings)
{
    struct source_map *map = &script->map;
    struct suspect *suspects = memory_zeroed(map->sources.count + 1, sizeof *suspects);
    for (size_t i = 0; i < map->sources.count; i++)
        read_if_edited(&suspects[i].code, &map->sources.items[i], script->modified, loaded);
    ARRAY_FOR_EACH(segment, &map->segments)
        if (segment->source != NO_INDEX && suspects[segment->source].code.units.count)
            fit_add_token(&suspects[segment->source].fit, &suspects[segment->source].code,
                          segment->original);
    ARRAY_FOR_EACH(segment, &map->segments)
        if (segment->source != NO_INDEX && !fit_holds(&suspects[segment->source].fit))
            segment->source = NO_INDEX;
    for (size_t i = 0; i < map->sources.count; i++) {
        if (!fit_holds(&suspects[i].fit))
            warnings_add(warnings, &warning_stale_source_map, map->sources.items[i].path, NO_OFFSET,
                         "was edited after the script that ran was built from it");
        code_free(&suspects[i].code);
    }
    free(suspects);
}
