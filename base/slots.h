/* Shares out a static array among threads, where there may be no lock and no allocation. */
#ifndef BASE_SLOTS_H
#define BASE_SLOTS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Takes the first free one, or returns `count`. Clear its flag to give it back. */
static inline size_t slot_take(atomic_bool *is_taken, size_t count)
{
    size_t slot = 0;
    while (slot < count && (is_taken[slot] || atomic_exchange(&is_taken[slot], true)))
        slot++;
    return slot;
}

#endif
