/* The index, through a line of forks, against a plain search. */
#include "base/sort.h"
#include "base/span_index.h"
#include "tests/unit/draw.h"
#include "tests/unit/unit.h"

#define GENERATIONS 4
#define LIFE 20
#define ADDRESSES 48
#define MOST_SPANS 30

/* Generation g is forked at g * LIFE, and its parent lives on for another LIFE. */
struct family {
    struct span spans[GENERATIONS * MOST_SPANS];
    size_t first[GENERATIONS + 1];
    struct span_index indexes[GENERATIONS];
};

static void draw_family(struct family *family, uint64_t *state)
{
    *family = (struct family){0};
    for (size_t g = 0; g < GENERATIONS; g++) {
        size_t count = draw_below(state, 4) ? draw_below(state, MOST_SPANS) : 0;
        struct span *spans = &family->spans[family->first[g]];
        for (size_t i = 0; i < count; i++) {
            spans[i].start = draw_below(state, ADDRESSES);
            spans[i].end = spans[i].start + 1 + draw_below(state, i % 5 ? 6 : ADDRESSES);
            spans[i].time = g * LIFE + draw_below(state, 2 * LIFE);
        }
        sort_by_field(spans, count, sizeof *spans, offsetof(struct span, time));
        family->first[g + 1] = family->first[g] + count;
        span_index_build(&family->indexes[g], (struct span_array){family->spans, sizeof *spans},
                         family->first[g], count, NULL);
        if (g)
            span_index_inherit(&family->indexes[g], &family->indexes[g - 1], g * LIFE);
    }
}

static uint32_t search(const struct family *family, size_t generation, uint64_t address,
                       uint64_t time)
{
    for (size_t g = generation + 1; g--;) {
        for (size_t i = family->first[g + 1]; i-- > family->first[g];) {
            const struct span *span = &family->spans[i];
            if (span->start <= address && address < span->end && span->time <= time)
                return (uint32_t)i;
        }
        if (time > g * LIFE)
            time = g * LIFE;
    }
    return NO_INDEX;
}

static bool holds_within_bounds(const struct family *family, size_t g, uint64_t address,
                                uint64_t time)
{
    struct span_bounds bounds = SPAN_UNBOUNDED;
    uint32_t found = span_find(&family->indexes[g], address, time, &bounds);
    return bounds.start <= address && address < bounds.end && bounds.from <= time &&
           time < bounds.until && found == search(family, g, address, time) &&
           found == search(family, g, bounds.start, bounds.from) &&
           found == search(family, g, bounds.end - 1, bounds.until - 1) &&
           (bounds.next == NO_INDEX || found != search(family, g, address, bounds.until));
}

START_TEST(agrees_with_a_plain_search)
{
    uint64_t state = (uint64_t)_i << 32;
    struct family family;
    draw_family(&family, &state);
    for (size_t g = 0; g < GENERATIONS; g++)
        for (uint64_t address = 0; address <= 2 * ADDRESSES; address++)
            for (uint64_t time = 0; time <= (GENERATIONS + 1) * LIFE; time++)
                if (!holds_within_bounds(&family, g, address, time))
                    ck_abort_msg("generation %zu, address %d, time %d", g, (int)address, (int)time);
    for (size_t g = 0; g < GENERATIONS; g++)
        span_index_free(&family.indexes[g]);
}
END_TEST

/* The same spans in a small index, and in one that others far away make large. */
START_TEST(a_large_index_answers_again_as_a_small_one_does)
{
    enum {
        NEAR = 40,
        ALL = 40000
    };
    static struct span spans[ALL];
    uint64_t state = (uint64_t)_i << 32;
    for (uint64_t i = 0; i < ALL; i++) {
        uint64_t start = i < NEAR ? draw_below(&state, 12) * 40 : i << 16;
        spans[i] = (struct span){start, start + 20 * (1 + draw_below(&state, i % 9 ? 2 : 4)), i};
    }
    struct span_index small, large;
    span_index_build(&small, (struct span_array){spans, sizeof *spans}, 0, NEAR + 1, NULL);
    span_index_build(&large, (struct span_array){spans, sizeof *spans}, 0, ALL, NULL);
    ck_assert(large.shortcuts && !small.shortcuts);
    for (int i = 0; i < 20000; i++) {
        uint64_t address = draw_below(&state, 600), time = draw_below(&state, 2 * NEAR);
        struct span_bounds right = SPAN_UNBOUNDED, got = SPAN_UNBOUNDED;
        uint64_t far = (NEAR + draw_below(&state, ALL - NEAR)) << 16;
        if (span_find(&large, far, ALL, &got) != far >> 16)
            ck_abort_msg("span %d", (int)(far >> 16));
        got = SPAN_UNBOUNDED;
        span_prefetch(&large, (uint64_t[]){address, far}, 2);
        if (span_find(&small, address, time, &right) != span_find(&large, address, time, &got) ||
            right.start != got.start || right.end != got.end || right.from != got.from ||
            right.until != got.until || right.next != got.next)
            ck_abort_msg("address %d, time %d", (int)address, (int)time);
    }
    span_index_free(&small);
    span_index_free(&large);
}
END_TEST

START_TEST(sorting_is_stable_for_any_keys)
{
    enum {
        COUNT = 3000
    };
    static struct keyed items[COUNT];
    const uint64_t masks[] = {0, 1, UINT64_MAX, 0xff000000000000f0, 0x1ff00, UINT64_C(1) << 63};
    uint64_t state = (uint64_t)_i << 32;
    size_t count = _i % 2 ? COUNT : 40;
    uint64_t keys[COUNT];
    for (size_t i = 0; i < count; i++) {
        keys[i] = draw(&state) & masks[_i / 2];
        items[i] = (struct keyed){keys[i], i};
    }
    sort_keyed(items, count);
    for (size_t i = 0; i < count; i++) {
        ck_assert_uint_eq(items[i].key, keys[items[i].value]);
        ck_assert(!i || items[i - 1].key < items[i].key ||
                  (items[i - 1].key == items[i].key && items[i - 1].value < items[i].value));
    }
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_a_plain_search, 0, 40);
    tcase_add_loop_test(tests, a_large_index_answers_again_as_a_small_one_does, 0, 8);
    tcase_add_loop_test(tests, sorting_is_stable_for_any_keys, 0, 12);
}
