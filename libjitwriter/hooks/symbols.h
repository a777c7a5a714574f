/* Which function starts at an address. Anyone may look one up; changes need the caller's lock. */
#ifndef LIBJITWRITER_HOOKS_SYMBOLS_H
#define LIBJITWRITER_HOOKS_SYMBOLS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Never freed, since a thread may be counting an entry at any time. */
struct symbol {
    _Atomic uint64_t entries;
    uint64_t logged_entries;
    uint64_t id;       /* the writer's, or 0 */
    uintptr_t address; /* where it was first */
    struct symbol *older;
};

struct symbol *symbols_find(uintptr_t address);

/* `symbol` may be NULL, to empty the place. False if memory ran out. */
bool symbols_place(uintptr_t address, struct symbol *symbol);

/* Makes one and places it. NULL if memory ran out. */
struct symbol *symbols_add(uintptr_t address, uint64_t id);

/* All that were ever added, by way of `older`. */
struct symbol *symbols_newest(void);

#endif
