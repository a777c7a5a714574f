#include "base/string_set.h"

#include <string.h>

#include "base/hash.h"
#include "base/number.h"

#define SMALLEST_BLOCK 256u
#define LARGEST_BLOCK (64u << 10)

struct string_block {
    struct string_block *older;
    size_t size;
    size_t used;
    char bytes[];
};

static char *store(struct string_set *set, const char *text, size_t size)
{
    struct string_block *block = set->newest;
    if (!block || block->size - block->used < size) {
        size_t usual = block ? (size_t)min_u64(block->size, LARGEST_BLOCK / 2) * 2 : SMALLEST_BLOCK;
        size_t room = (size_t)max_u64(usual, size);
        block = memory_resize(NULL, sizeof *block + room, 1);
        *block = (struct string_block){.older = set->newest, .size = room};
        set->newest = block;
    }
    block->used += size;
    return memcpy(block->bytes + block->used - size, text, size);
}

/* In two lanes, which the CPU works on at once. */
static uint64_t hash_text(const char *text, size_t length)
{
    enum {
        PAIR = 2 * sizeof(uint64_t)
    };
    if (length < PAIR)
        return hash_bytes(table_seed, text, length);
    uint64_t lanes[2] = {table_seed, ~table_seed + length};
    for (size_t at = 0; at < length; at += PAIR) {
        uint64_t words[2];
        memcpy(words, text + min_u64(at, length - PAIR), PAIR);
        lanes[0] = hash_word(lanes[0], words[0]);
        lanes[1] = hash_word(lanes[1], words[1]);
    }
    return hash_word(lanes[0], lanes[1]);
}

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
    return find(set, text, hash_text(text, strlen(text)));
}

uint32_t string_set_add(struct string_set *set, const char *text)
{
    size_t length = strlen(text);
    uint64_t hash = hash_text(text, length);
    uint32_t number = find(set, text, hash);
    if (number == NO_INDEX) {
        number = (uint32_t)set->strings.count;
        *ARRAY_PUSH(&set->strings) = store(set, text, length + 1);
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
    struct table_probe probe = table_probe(&set->table, hash_text(text, strlen(text)));
    if (set->table.capacity)
        __builtin_prefetch(&set->table.slots[probe.position]);
}

void string_set_free(struct string_set *set)
{
    for (struct string_block *block; (block = set->newest); free(block))
        set->newest = block->older;
    free(set->strings.items);
    free(set->table.slots);
    *set = (struct string_set){0};
}
