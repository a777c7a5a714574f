#include "agents/v8/blocks.h"

#include <search.h>
#include <stdlib.h>

/* A block follows its key in memory. */
static int compare_keys(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

void *blocks_add(block_table *blocks, uint64_t key, size_t size)
{
    uint64_t *entry = calloc(1, sizeof key + size);
    if (!entry) {
        blocks_remove(blocks, key);
        return NULL;
    }
    *entry = key;
    uint64_t **place = tsearch(entry, blocks, compare_keys);
    if (!place) {
        free(entry);
        return NULL;
    }
    if (*place != entry)
        free(*place);
    *place = entry;
    return entry + 1;
}

void *blocks_find(const block_table *blocks, uint64_t key)
{
    uint64_t **place = tfind(&key, blocks, compare_keys);
    return place ? *place + 1 : NULL;
}

void blocks_remove(block_table *blocks, uint64_t key)
{
    uint64_t *block = blocks_find(blocks, key);
    if (block) {
        tdelete(&key, blocks, compare_keys);
        free(block - 1);
    }
}

void blocks_free(block_table *blocks)
{
    tdestroy(*blocks, free);
    *blocks = NULL;
}
