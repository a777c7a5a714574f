/* Fast hashes. They tell content apart, and do not withstand someone who crafts collisions. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Folds one more word into a hash. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 29;
}

/* The same on every host, whatever its byte order. */
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);

/* A wide hash of several pieces, for build-ids. All zeros is the starting state. */
struct digest {
    uint64_t lanes[4];
};

void digest_add(struct digest *digest, const void *bytes, size_t size);
/* `size` is at most 32. */
void digest_finish(const struct digest *digest, uint8_t *out, size_t size);

#endif
