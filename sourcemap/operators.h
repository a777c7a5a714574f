/* V8 charges arithmetic to its operator, and a source map has only the operands. */
#ifndef SOURCEMAP_OPERATORS_H
#define SOURCEMAP_OPERATORS_H

#include "sourcemap/map.h"

/* Where the code at `generated`, which lies in `segment`, is in the segment's source. */
uint64_t original_position(const struct code *code, const struct source_map *map,
                           const struct map_segment *segment, uint64_t generated);

#endif
