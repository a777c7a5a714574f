#include "libjitwriter/starts.h"

#include <stdlib.h>

#define START_BLOCK 64u
#define FIRST_START_BLOCKS 256u

struct jitw_start_block {
    uint64_t key;  /* its address divided by its size, plus 1; 0 in a free slot */
    uint64_t bits; /* one for each byte */
};

/* The block that holds an address, or the free slot for it. */
static struct jitw_start_block *start_block(const struct jitw_starts *starts, uint64_t address)
{
    uint64_t key = address / START_BLOCK + 1;
    for (size_t slot = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);; slot++) {
        struct jitw_start_block *block = &starts->blocks[slot & (starts->capacity - 1)];
        if (!block->key || block->key == key)
            return block;
    }
}

static void resize_starts(struct jitw_starts *starts, size_t capacity)
{
    struct jitw_starts old = *starts;
    *starts = (struct jitw_starts){calloc(capacity, sizeof *old.blocks), capacity, old.count};
    for (size_t i = 0; starts->blocks && i < old.capacity; i++) {
        if (old.blocks[i].key)
            *start_block(starts, (old.blocks[i].key - 1) * START_BLOCK) = old.blocks[i];
    }
    free(old.blocks);
}

void jitw_starts_begin(struct jitw_starts *starts)
{
    *starts = (struct jitw_starts){0};
    resize_starts(starts, FIRST_START_BLOCKS);
}

/* The bits of a range in its first block. The range becomes what is left of it. */
static uint64_t take_start_bits(uintptr_t *address, size_t *size)
{
    size_t first = *address % START_BLOCK;
    size_t count = *size < START_BLOCK - first ? *size : START_BLOCK - first;
    *address += count;
    *size -= count;
    return UINT64_MAX >> (START_BLOCK - count) << first;
}

void jitw_starts_forget(struct jitw_starts *starts, uintptr_t address, size_t size)
{
    while (starts->blocks && size) {
        struct jitw_start_block *block = start_block(starts, address);
        block->bits &= ~take_start_bits(&address, &size);
    }
}

void jitw_starts_place(struct jitw_starts *starts, uintptr_t address, size_t size)
{
    if (starts->blocks && starts->count >= starts->capacity / 2)
        resize_starts(starts, 2 * starts->capacity);
    if (!starts->blocks)
        return;
    jitw_starts_forget(starts, address, size);
    struct jitw_start_block *block = start_block(starts, address);
    starts->count += !block->key;
    block->key = address / START_BLOCK + 1;
    block->bits |= UINT64_C(1) << address % START_BLOCK;
}

bool jitw_starts_any(const struct jitw_starts *starts, uintptr_t address, size_t size)
{
    while (size) {
        const struct jitw_start_block *block = start_block(starts, address);
        if (block->bits & take_start_bits(&address, &size))
            return true;
    }
    return false;
}
