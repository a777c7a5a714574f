#include "base/table.h"

#include <sys/auxv.h>

#include "base/hash.h"
#include "base/memory.h"

#define RANDOM_BYTES 16u
#define SMALL_TABLE 32768u /* until then, growing costs more than room does */

uint64_t table_seed;

void table_choose_seed(void)
{
    const void *random = (const void *)getauxval(AT_RANDOM);
    table_seed = random ? hash_bytes(0, random, RANDOM_BYTES) : 0;
}

static void place(struct table *table, struct table_slot slot)
{
    size_t position = table_probe(table, slot.hash).position;
    while (table->slots[position].index_plus_one)
        position = (position + 1) & (table->capacity - 1);
    table->slots[position] = slot;
}

void table_reserve(struct table *table, size_t count)
{
    if (count <= table->capacity / 2)
        return;
    struct table old = *table;
    table->capacity = old.capacity && old.capacity < SMALL_TABLE ? 4 * old.capacity : 16;
    while (count > table->capacity / 2)
        table->capacity *= 2;
    table->slots = memory_for_lookups(table->capacity, sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].index_plus_one)
            place(table, old.slots[i]);
    free(old.slots);
}

void table_add(struct table *table, uint64_t hash, uint32_t index)
{
    table_reserve(table, ++table->count);
    place(table, (struct table_slot){(uint32_t)hash, index + 1});
}
