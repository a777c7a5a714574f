/* Seeded numbers for property tests, the same on every host. */
#ifndef TESTS_UNIT_DRAW_H
#define TESTS_UNIT_DRAW_H

#include "base/hash.h"

static inline uint64_t draw(uint64_t *state)
{
    return hash_word(0x5eed, ++*state);
}

static inline uint64_t draw_below(uint64_t *state, uint64_t limit)
{
    return draw(state) % limit;
}

#endif
