#include "base/hash.h"

#include <endian.h>
#include <string.h>

enum {
    WORD = sizeof(uint64_t),
    LANES = 4,
    STRIPE = LANES * WORD,
};

static uint64_t word_at(const uint8_t *bytes, size_t size)
{
    uint64_t word = 0;
    if (size)
        memcpy(&word, bytes, size);
    return le64toh(word);
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
    const uint8_t *next = bytes;
    uint64_t hash = hash_word(seed, size);
    for (; size >= WORD; size -= WORD, next += WORD)
        hash = hash_word(hash, word_at(next, WORD));
    return hash_word(hash, word_at(next, size));
}

/* Spreads each lane over the others. */
static void stir(uint64_t lanes[LANES], uint64_t word)
{
    for (size_t step = 0; step < 2 * (size_t)LANES; step++)
        word = lanes[step % LANES] = hash_word(lanes[step % LANES], word + step);
}

void digest_add(struct digest *digest, const void *bytes, size_t size)
{
    struct digest state = *digest;
    const uint8_t *next = bytes;
    size_t left = size;
    for (; left >= STRIPE; left -= STRIPE, next += STRIPE)
        for (size_t lane = 0; lane < LANES; lane++)
            state.lanes[lane] = hash_word(state.lanes[lane], word_at(next + lane * WORD, WORD));
    stir(state.lanes, hash_bytes(size, next, left));
    *digest = state;
}

void digest_finish(const struct digest *digest, uint8_t *out, size_t size)
{
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)(digest->lanes[i / WORD] >> i % WORD * 8);
}
