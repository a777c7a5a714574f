#include "analysis/address_filter.h"

#include "base/number.h"

struct range {
    uint64_t start;
    uint64_t end;
};

static size_t join(struct range *ranges, size_t count, size_t first)
{
    ranges[first].end = max_u64(ranges[first].end, ranges[first + 1].end);
    memmove(&ranges[first + 1], &ranges[first + 2], (count - first - 2) * sizeof *ranges);
    return count - 1;
}

static uint64_t gap_after(const struct range *ranges, size_t index)
{
    return saturating_subtract(ranges[index + 1].start, ranges[index].end);
}

void address_filter_add(struct address_filter *filter, uint64_t start, uint64_t end)
{
    struct range ranges[FILTER_RANGES + 2];
    size_t count = 0;
    bool placed = false;
    for (size_t i = 0; i < filter->count; i++) {
        struct range old = {filter->starts[i], filter->starts[i] + filter->sizes[i]};
        if (old.start <= start && end <= old.end)
            return;
        if (!placed && start < old.start) {
            ranges[count++] = (struct range){start, end};
            placed = true;
        }
        ranges[count++] = old;
    }
    if (!placed)
        ranges[count++] = (struct range){start, end};
    while (count > 1) {
        size_t closest = 0;
        for (size_t i = 1; i + 1 < count; i++)
            closest = gap_after(ranges, i) < gap_after(ranges, closest) ? i : closest;
        if (count <= FILTER_RANGES && gap_after(ranges, closest))
            break;
        count = join(ranges, count, closest);
    }
    *filter = (struct address_filter){.count = count};
    for (size_t i = 0; i < count; i++) {
        filter->starts[i] = ranges[i].start;
        filter->sizes[i] = ranges[i].end - ranges[i].start;
    }
}

void address_filter_merge(struct address_filter *filter, const struct address_filter *other)
{
    for (size_t i = 0; i < other->count; i++)
        address_filter_add(filter, other->starts[i], other->starts[i] + other->sizes[i]);
}

uint64_t address_filter_end(const struct address_filter *filter, uint64_t address)
{
    for (size_t i = 0; i < filter->count; i++)
        if (address - filter->starts[i] < filter->sizes[i])
            return filter->starts[i] + filter->sizes[i];
    return address;
}

size_t filter_words_scalar(const struct address_filter *filter, const uint8_t *words, size_t count,
                           uint64_t mask, uint64_t *hits)
{
    const struct address_filter ranges = *filter;
    size_t hit_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t word;
        memcpy(&word, words + i * sizeof word, sizeof word);
        hits[hit_count] = word & mask;
        hit_count += address_filter_passes(&ranges, word & mask);
    }
    return hit_count;
}

#ifdef __x86_64__
#define FOR_VECTOR_UNIT __attribute__((target("avx2")))
#define HAS_VECTOR_UNIT __builtin_cpu_supports("avx2")
#define LANES 4u
#else
#define FOR_VECTOR_UNIT
#define HAS_VECTOR_UNIT true /* or else the compiler spells the lanes out */
#define LANES 2u
#endif
/* AVX2 compares only signed numbers; flipping the top bit of both sides orders them as unsigned. */
#define TOP_BIT (UINT64_C(1) << 63)

typedef uint64_t word_block __attribute__((vector_size(LANES * sizeof(uint64_t))));
typedef int64_t signed_block __attribute__((vector_size(sizeof(word_block))));

FOR_VECTOR_UNIT static size_t filter_blocks(const struct address_filter *filter,
                                            const uint8_t *words, size_t count, uint64_t mask,
                                            uint64_t *hits)
{
    const struct address_filter ranges = *filter;
    size_t hit_count = 0;
    for (word_block block; count >= LANES; count -= LANES, words += sizeof block) {
        memcpy(&block, words, sizeof block);
        block &= mask;
        signed_block passes = {0};
#pragma GCC unroll 4
        for (size_t i = 0; i < FILTER_RANGES; i++)
            passes |= (signed_block)(block - (ranges.starts[i] ^ TOP_BIT)) <
                      (int64_t)(ranges.sizes[i] ^ TOP_BIT);
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANES; lane++) {
            hits[hit_count] = block[lane];
            hit_count -= (size_t)passes[lane];
        }
    }
    return hit_count + filter_words_scalar(filter, words, count, mask, hits + hit_count);
}

word_filter *filter_words_vector(void)
{
    return HAS_VECTOR_UNIT ? filter_blocks : NULL;
}
