/* Blocks of memory, by number. NULL is an empty table. */
#ifndef AGENTS_V8_TABLE_H
#define AGENTS_V8_TABLE_H

#include <stddef.h>
#include <stdint.h>

typedef void *table;

/* A zeroed block in place of any that the key had, or NULL if there is no memory. */
void *table_add(table *blocks, uint64_t key, size_t size);
void *table_find(const table *blocks, uint64_t key);
void table_remove(table *blocks, uint64_t key);
void table_free(table *blocks);

#endif
