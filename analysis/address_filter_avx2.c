#include "analysis/address_filter.h"

#ifdef __x86_64__
#include <immintrin.h>

#define LANES 4u
/* AVX2 compares only signed numbers; flipping the top bit of both sides orders them as unsigned. */
#define TOP_BIT (UINT64_C(1) << 63)

__attribute__((target("avx2"))) static size_t filter_words_avx2(const struct address_filter *filter,
                                                                const uint8_t *words, size_t count,
                                                                uint64_t mask, uint64_t *hits)
{
    __m256i starts[FILTER_RANGES];
    __m256i sizes[FILTER_RANGES];
    for (size_t i = 0; i < FILTER_RANGES; i++) {
        starts[i] = _mm256_set1_epi64x((long long)(filter->starts[i] ^ TOP_BIT));
        sizes[i] = _mm256_set1_epi64x((long long)(filter->sizes[i] ^ TOP_BIT));
    }
    const __m256i masks = _mm256_set1_epi64x((long long)mask);
    size_t hit_count = 0;
    for (; count >= LANES; count -= LANES, words += sizeof(__m256i)) {
        __m256i block = _mm256_and_si256(_mm256_loadu_si256((const void *)words), masks);
        __m256i passes = _mm256_setzero_si256();
#pragma GCC unroll 4
        for (size_t i = 0; i < FILTER_RANGES; i++)
            passes = _mm256_or_si256(
                passes, _mm256_cmpgt_epi64(sizes[i], _mm256_sub_epi64(block, starts[i])));
        unsigned lanes = (unsigned)_mm256_movemask_pd(_mm256_castsi256_pd(passes));
        for (; lanes; lanes &= lanes - 1) {
            memcpy(&hits[hit_count], words + (size_t)__builtin_ctz(lanes) * sizeof *hits,
                   sizeof *hits);
            hits[hit_count++] &= mask;
        }
    }
    return hit_count + filter_words_scalar(filter, words, count, mask, hits + hit_count);
}

word_filter *filter_words_vector(void)
{
    return __builtin_cpu_supports("avx2") ? filter_words_avx2 : NULL;
}
#endif
