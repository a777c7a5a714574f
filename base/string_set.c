#include "base/string_set.h"

#include <string.h>

#include "base/hash.h"

static uint32_t find(const struct string_set *set, const char *text, uint64_t hash)
{
    uint32_t number;
    struct table_probe probe = table_probe(&set->table, hash);
    while (table_next(&set->table, &probe, &number))
        if (strcmp(set->strings.items[number], text) == 0)
            return number;
    return NO_INDEX;
}

uint32_t string_set_find(const struct string_set *set, const char *text)
{
    return find(set, text, hash_bytes(table_seed, text, strlen(text)));
}

uint32_t string_set_add(struct string_set *set, const char *text)
{
    uint64_t hash = hash_bytes(table_seed, text, strlen(text));
    uint32_t number = find(set, text, hash);
    if (number == NO_INDEX) {
        number = (uint32_t)set->strings.count;
        *ARRAY_PUSH(&set->strings) = string_copy(text);
        table_add(&set->table, hash, number);
    }
    return number;
}

const char *string_set_keep(struct string_set *set, const char *text)
{
    uint32_t number = string_set_add(set, text);
    return set->strings.items[number];
}

void string_set_prefetch(const struct string_set *set, const char *text)
{
    struct table_probe probe = table_probe(&set->table, hash_bytes(table_seed, text, strlen(text)));
    if (set->table.capacity)
        __builtin_prefetch(&set->table.slots[probe.position]);
}

void string_set_free(struct string_set *set)
{
    ARRAY_FOR_EACH(text, &set->strings)
        free(*text);
    free(set->strings.items);
    free(set->table.slots);
    *set = (struct string_set){0};
}
