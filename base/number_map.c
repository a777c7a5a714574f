#include "base/number_map.h"

#include "base/hash.h"

static uint64_t hash_key(uint64_t first, uint64_t second)
{
    return hash_word(hash_word(table_seed, first), second);
}

static inline uint64_t *find(const struct number_map *map, uint64_t hash, uint64_t first,
                             uint64_t second)
{
    uint32_t index;
    struct table_probe probe = table_probe(&map->table, hash);
    while (table_next(&map->table, &probe, &index)) {
        struct number_map_entry *entry = &map->entries.items[index];
        if (entry->first == first && entry->second == second)
            return &entry->value;
    }
    return NULL;
}

uint64_t *number_map_find(const struct number_map *map, uint64_t first, uint64_t second)
{
    return find(map, hash_key(first, second), first, second);
}

uint64_t *number_map_at(struct number_map *map, uint64_t first, uint64_t second)
{
    uint64_t hash = hash_key(first, second);
    uint64_t *value = find(map, hash, first, second);
    if (value)
        return value;
    table_add(&map->table, hash, (uint32_t)map->entries.count);
    *ARRAY_PUSH(&map->entries) = (struct number_map_entry){first, second, 0};
    return &ARRAY_LAST(&map->entries)->value;
}

void number_map_free(struct number_map *map)
{
    free(map->entries.items);
    free(map->table.slots);
    *map = (struct number_map){0};
}
