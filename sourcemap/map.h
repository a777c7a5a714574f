/* A source map, version 3, parsed. Positions are as v8_position() makes them, and count from 1. */
#ifndef SOURCEMAP_MAP_H
#define SOURCEMAP_MAP_H

#include <jansson.h>

#include "base/array.h"
#include "base/error.h"
#include "base/table.h"
#include "sourcemap/code.h"

#define MAP_MAX_SEGMENTS (32u << 20)

struct map_source {
    char *path;          /* or a URL that names no file; NULL if the map does not say */
    const char *content; /* or NULL */
    size_t content_size;
    struct code code; /* the content, or empty */
};

/* It lasts until the next one, or the end of its line. */
struct map_segment {
    uint64_t generated;
    uint64_t original;
    uint32_t source; /* NO_INDEX for code that has none */
    uint32_t name;   /* or NO_INDEX */
};

/* All zeros is an empty map. */
struct source_map {
    json_t *json;
    ARRAY(struct map_source) sources;
    ARRAY(const char *) names;
    ARRAY(struct map_segment) segments; /* by generated position */
};

/* Its sources are found from `path`, the file that holds it. Free it after a failure too. */
bool source_map_parse(struct source_map *map, const char *text, size_t size, const char *path,
                      struct error *error);
/* The same for JSON that is parsed already. */
bool source_map_take(struct source_map *map, json_t *json, const char *path, struct error *error);
void source_map_free(struct source_map *map);

/* NULL if the code there has no source. */
const struct map_segment *source_map_find(const struct source_map *map, uint64_t generated);

#endif
