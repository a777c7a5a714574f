/* A map from a pair of numbers to a number. */
#ifndef BASE_NUMBER_MAP_H
#define BASE_NUMBER_MAP_H

#include "base/array.h"
#include "base/table.h"

struct number_map_entry {
    uint64_t first, second;
    uint64_t value;
};

/* All zeros is an empty map. */
struct number_map {
    ARRAY(struct number_map_entry) entries; /* in the order they were added */
    struct table table;
};

/* Both give where the key's value is kept, until the next key is added. A new key's value is 0. */
NEVER_NULL uint64_t *number_map_at(struct number_map *map, uint64_t first, uint64_t second);
uint64_t *number_map_find(const struct number_map *map, uint64_t first, uint64_t second);
void number_map_free(struct number_map *map);

#endif
