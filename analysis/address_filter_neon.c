#include "analysis/address_filter.h"

#ifdef __AARCH64EL__
#include <arm_neon.h>
#include <sys/auxv.h>

#define BLOCK_WORDS 4u

static size_t filter_words_neon(const struct address_filter *filter, const uint8_t *words,
                                size_t count, uint64_t mask, uint64_t *hits)
{
    uint64x2_t starts[FILTER_RANGES];
    uint64x2_t sizes[FILTER_RANGES];
    for (size_t i = 0; i < FILTER_RANGES; i++) {
        starts[i] = vdupq_n_u64(filter->starts[i]);
        sizes[i] = vdupq_n_u64(filter->sizes[i]);
    }
    const uint64x2_t masks = vdupq_n_u64(mask);
    size_t hit_count = 0;
    for (; count >= BLOCK_WORDS; count -= BLOCK_WORDS, words += BLOCK_WORDS * sizeof *hits) {
        uint64x2_t low = vandq_u64(vreinterpretq_u64_u8(vld1q_u8(words)), masks);
        uint64x2_t high = vandq_u64(vreinterpretq_u64_u8(vld1q_u8(words + sizeof low)), masks);
        uint64x2_t passes = vdupq_n_u64(0);
#pragma GCC unroll 4
        for (size_t i = 0; i < FILTER_RANGES; i++)
            passes = vorrq_u64(passes, vorrq_u64(vcltq_u64(vsubq_u64(low, starts[i]), sizes[i]),
                                                 vcltq_u64(vsubq_u64(high, starts[i]), sizes[i])));
        if (vmaxvq_u32(vreinterpretq_u32_u64(passes)))
            hit_count += filter_words_scalar(filter, words, BLOCK_WORDS, mask, hits + hit_count);
    }
    return hit_count + filter_words_scalar(filter, words, count, mask, hits + hit_count);
}

word_filter *filter_words_vector(void)
{
    return getauxval(AT_HWCAP) & HWCAP_ASIMD ? filter_words_neon : NULL;
}
#endif
