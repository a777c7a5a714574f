/* The filter never drops an address that was added, and its vector twin agrees with the scalar. */
#include <stdio.h>

#include "analysis/address_filter.h"
#include "tests/unit/draw.h"
#include "tests/unit/unit.h"

#define RANGES 12
#define WORDS 203

struct ranges {
    uint64_t starts[RANGES];
    uint64_t ends[RANGES];
    struct address_filter filter;
};

/* All over the address space, so that some lie on each side of the sign bit. */
static struct ranges draw_ranges(uint64_t *state)
{
    struct ranges ranges = {0};
    for (size_t i = 0; i < RANGES; i++) {
        ranges.starts[i] = 1 + (draw(state) >> draw_below(state, 40)) % (UINT64_MAX - 9000);
        ranges.ends[i] = ranges.starts[i] + 1 + draw_below(state, 4096);
        address_filter_add(&ranges.filter, ranges.starts[i], ranges.ends[i]);
    }
    return ranges;
}

START_TEST(passes_all_that_was_added)
{
    uint64_t state = (uint64_t)_i << 32;
    struct ranges ranges = draw_ranges(&state);
    struct address_filter merged = {0};
    address_filter_merge(&merged, &ranges.filter);
    for (size_t i = 0; i < RANGES; i++) {
        ck_assert(address_filter_passes(&merged, ranges.starts[i]));
        ck_assert(address_filter_passes(&merged, ranges.ends[i] - 1));
    }
    ck_assert(!address_filter_passes(&merged, 0));
    ck_assert(!address_filter_passes(&merged, UINT64_MAX));
}
END_TEST

START_TEST(gives_up_the_smallest_gap_first)
{
    struct address_filter filter = {0};
    const uint64_t starts[] = {0x9000, 0x1000, 0x50000, 0x1200, 0x700000};
    for (size_t i = 0; i < 5; i++)
        address_filter_add(&filter, starts[i], starts[i] + 0x100);
    ck_assert(address_filter_passes(&filter, 0x1180));
    ck_assert(!address_filter_passes(&filter, 0x1300));
    ck_assert(!address_filter_passes(&filter, 0x8fff));
    ck_assert(!address_filter_passes(&filter, 0x50100));
}
END_TEST

START_TEST(vector_and_scalar_agree)
{
    word_filter *vector = filter_words_vector();
#ifdef __AARCH64EL__
    ck_assert(vector);
#endif
    uint64_t state = (uint64_t)_i << 32;
    struct ranges ranges = draw_ranges(&state);
    uint8_t bytes[WORDS * sizeof(uint64_t) + 8];
    uint8_t *words = bytes + _i % 8;
    uint64_t mask = _i % 3 ? UINT64_MAX : (UINT64_C(1) << 48) - 1;
    uint64_t expected[WORDS];
    size_t count = WORDS - (size_t)_i % 9;
    size_t expected_count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t range = draw_below(&state, FILTER_RANGES);
        uint64_t edge =
            ranges.filter.starts[range] + (draw(&state) & 1) * ranges.filter.sizes[range];
        uint64_t word = draw(&state) & 1 ? edge - 1 + draw_below(&state, 3) : draw(&state);
        memcpy(words + i * sizeof word, &word, sizeof word);
        if (address_filter_passes(&ranges.filter, word & mask))
            expected[expected_count++] = word & mask;
    }
    word_filter *versions[] = {filter_words_scalar, vector};
    for (size_t i = 0; i < 2 && versions[i]; i++) {
        uint64_t hits[WORDS];
        ck_assert_uint_eq(versions[i](&ranges.filter, words, count, mask, hits), expected_count);
        ck_assert(memcmp(hits, expected, expected_count * sizeof *hits) == 0);
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    if (!filter_words_vector())
        puts("this CPU has no vector version; only the scalar one is tested");
    tcase_add_loop_test(tests, passes_all_that_was_added, 0, 50);
    tcase_add_test(tests, gives_up_the_smallest_gap_first);
    tcase_add_loop_test(tests, vector_and_scalar_agree, 0, 72);
}
