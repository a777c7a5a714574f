/* What a function was called before a bundler renamed it. */
#ifndef SOURCEMAP_FUNCTION_NAMES_H
#define SOURCEMAP_FUNCTION_NAMES_H

#include "sourcemap/code.h"
#include "sourcemap/map.h"

/* For the function that V8 calls `logged` and that starts there. Free the result. */
NEVER_NULL char *original_function_name(const struct code *code, const struct source_map *map,
                                        uint64_t start, const char *logged);

#endif
