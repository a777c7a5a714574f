/*
 * A hash table of indexes into an array that the caller keeps. It stores only hashes, so the caller
 * compares the keys:
 *
 *     struct table_probe probe = table_probe(&table, hash);
 *     while (table_next(&table, &probe, &index))
 *         if (same(items[index], key))
 *             return index;
 *     table_add(&table, hash, new_index);
 */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_INDEX UINT32_MAX

/* Where the hash of a key from a file starts, so that the file cannot choose keys that collide. */
extern uint64_t table_seed;
/* Call it before any table is filled. */
void table_choose_seed(void);

struct table_slot {
    uint32_t hash;
    uint32_t index_plus_one; /* 0 in an empty slot */
};

/* All zeros is an empty table; free `slots` when done. */
struct table {
    struct table_slot *slots;
    size_t count;
    size_t capacity; /* 0 or a power of two */
};

struct table_probe {
    uint32_t hash;
    size_t position;
};

static inline struct table_probe table_probe(const struct table *table, uint64_t hash)
{
    return (struct table_probe){(uint32_t)hash, (size_t)(uint32_t)hash & (table->capacity - 1)};
}

/* Gives the next index that was added with the probe's hash. */
static inline bool table_next(const struct table *table, struct table_probe *probe, uint32_t *index)
{
    while (table->capacity && table->slots[probe->position].index_plus_one) {
        struct table_slot slot = table->slots[probe->position];
        probe->position = (probe->position + 1) & (table->capacity - 1);
        if (slot.hash == probe->hash) {
            *index = slot.index_plus_one - 1;
            return true;
        }
    }
    return false;
}

/* Add each key once: many indexes under one hash make every call slow. */
void table_add(struct table *table, uint64_t hash, uint32_t index);
/* Makes room for `count` entries in all, which saves growing step by step. */
void table_reserve(struct table *table, size_t count);

#endif
