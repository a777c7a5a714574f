/* Blocks of memory, by number. NULL is an empty table. */
#ifndef AGENTS_V8_BLOCKS_H
#define AGENTS_V8_BLOCKS_H

#include <stddef.h>
#include <stdint.h>

typedef void *block_table;

/* A zeroed block in place of any that the key had, or NULL if there is no memory. */
void *blocks_add(block_table *blocks, uint64_t key, size_t size);
void *blocks_find(const block_table *blocks, uint64_t key);
void blocks_remove(block_table *blocks, uint64_t key);
void blocks_free(block_table *blocks);

#endif
