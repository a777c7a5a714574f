#include "libjitwriter/hooks/symbols.h"

#include <stdlib.h>

struct slot {
    _Atomic uintptr_t address; /* 0: unused. Once set, it stays. */
    struct symbol *_Atomic symbol;
};

/* Open addressing, at most half full. An outgrown table is kept, as it may still have readers. */
struct table {
    struct table *outgrown;
    unsigned bits;
    size_t used;
    struct slot slots[];
};

static struct table *_Atomic current_table;
static struct symbol *newest;

/* The slot with this address, or the unused one where it would go; *found says which. */
static struct slot *slot_for(struct table *table, uintptr_t address, bool *found)
{
    size_t mask = ((size_t)1 << table->bits) - 1;
    for (size_t i = (size_t)(address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - table->bits));;
         i = (i + 1) & mask) {
        uintptr_t stored = atomic_load(&table->slots[i].address);
        *found = stored != 0;
        if (stored == address || stored == 0)
            return &table->slots[i];
    }
}

struct symbol *symbols_find(uintptr_t address)
{
    struct table *table = atomic_load(&current_table);
    bool found = false;
    struct slot *slot = table ? slot_for(table, address, &found) : NULL;
    return found ? atomic_load(&slot->symbol) : NULL;
}

static void put(struct table *table, uintptr_t address, struct symbol *symbol)
{
    bool found;
    struct slot *slot = slot_for(table, address, &found);
    atomic_store(&slot->symbol, symbol);
    atomic_store(&slot->address, address);
    table->used += !found;
}

static bool grow(struct table *old)
{
    unsigned bits = old ? old->bits + 1 : 10;
    struct table *table = calloc(1, sizeof *table + (sizeof(struct slot) << bits));
    if (!table)
        return false;
    table->outgrown = old;
    table->bits = bits;
    for (size_t i = 0; old && i < (size_t)1 << old->bits; i++) {
        if (old->slots[i].symbol)
            put(table, old->slots[i].address, old->slots[i].symbol);
    }
    atomic_store(&current_table, table);
    return true;
}

bool symbols_place(uintptr_t address, struct symbol *symbol)
{
    struct table *table = current_table;
    /* A place that is taken needs no room, so that it can be emptied whatever happens. */
    bool has_room =
        symbols_find(address) || (table && table->used < (size_t)1 << (table->bits - 1));
    if (!has_room && !grow(table))
        return false;
    put(current_table, address, symbol);
    return true;
}

struct symbol *symbols_add(uintptr_t address, uint64_t id)
{
    struct symbol *symbol = calloc(1, sizeof *symbol);
    if (symbol) {
        symbol->id = id;
        symbol->address = address;
        symbol->older = newest;
    }
    if (!symbols_place(address, symbol) || !symbol) {
        free(symbol);
        return NULL;
    }
    newest = symbol;
    return symbol;
}

struct symbol *symbols_newest(void)
{
    return newest;
}
