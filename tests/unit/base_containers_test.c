/* Arrays, buffers, cursors, tables and hashes. */
#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/hash.h"
#include "base/string_set.h"
#include "base/warnings.h"
#include "tests/unit/unit.h"

#define EXHAUSTED 42

static void exit_exhausted(void)
{
    _exit(EXHAUSTED);
}

static int compare_numbers(const void *a, const void *b)
{
    return COMPARE(*(const int *)a, *(const int *)b);
}

START_TEST(array_grows_sorts_and_walks)
{
    ARRAY(int) numbers = {0};
    ARRAY_FOR_EACH(number, &numbers)
        ck_abort_msg("an empty array has no items");
    for (int i = 1000; i > 0; i--)
        *ARRAY_PUSH(&numbers) = i;
    ARRAY_SORT(&numbers, compare_numbers);
    int expected = 0;
    ARRAY_FOR_EACH(number, &numbers)
        ck_assert_int_eq(*number, ++expected);
    ck_assert_int_eq(expected, 1000);
    free(numbers.items);
}

START_TEST(a_count_that_wraps_is_exhaustion)
{
    static struct buffer buffer;
    memory_on_exhaustion(exit_exhausted);
    buffer_u64(&buffer, 1);
    buffer_extend(&buffer, SIZE_MAX - 3);
}

START_TEST(a_product_that_wraps_is_exhaustion)
{
    memory_on_exhaustion(exit_exhausted);
    free(memory_resize(NULL, SIZE_MAX / 2 + 2, 2));
}

START_TEST(buffer_and_cursor_agree_with_each_byte_order)
{
    static const char *const expected[] = {
        "\x01\x03\x02\x07\x06\x05\x04\x0f\x0e\x0d\x0c\x0b\x0a\x09\x08hi\0\0",
        "\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0fhi\0\0",
    };
    struct buffer buffer = {.swap = _i != HOST_IS_BIG_ENDIAN};
    buffer_u8(&buffer, 1);
    buffer_u16(&buffer, 0x0203);
    buffer_u32(&buffer, 0);
    buffer_u64(&buffer, 0x08090a0b0c0d0e0f);
    buffer_patch(&buffer, 3, 0x04050607, 4);
    buffer_string(&buffer, "hi");
    buffer_align(&buffer, 4);
    ck_assert_uint_eq(buffer.count, 20);
    ck_assert_mem_eq(buffer.items, expected[_i], 20);

    struct cursor cursor = cursor_over(buffer.items, buffer.count, buffer.swap);
    ck_assert_uint_eq(cursor_u8(&cursor), 1);
    ck_assert_uint_eq(cursor_u16(&cursor), 0x0203);
    ck_assert_uint_eq(cursor_u32(&cursor), 0x04050607);
    ck_assert_uint_eq(cursor_u64(&cursor), 0x08090a0b0c0d0e0f);
    ck_assert_str_eq(cursor_string(&cursor), "hi");
    ck_assert(cursor.left == 2 && !cursor.overrun);
    free(buffer.items);
}

START_TEST(an_overrun_reads_as_nothing_and_stays)
{
    struct cursor cursor = cursor_over("abc", 3, false);
    ck_assert_uint_eq(cursor_u32(&cursor), 0);
    ck_assert_uint_eq(cursor_u8(&cursor), 0);
    ck_assert(cursor.overrun && cursor_slice(&cursor, 0, 1).overrun);

    cursor = cursor_over("abc", 3, false);
    ck_assert_str_eq(cursor_string(&cursor), "");
    ck_assert(cursor.overrun);
}

START_TEST(a_slice_is_bounded_even_when_its_size_wraps)
{
    struct cursor cursor = cursor_over("abcdefgh", 8, false);
    struct cursor slice = cursor_slice(&cursor, 3, 2);
    ck_assert(slice.left == 6 && cursor.left == 2 && !slice.overrun);
    slice = cursor_slice(&cursor, (UINT64_C(1) << 63) + 1, 2);
    ck_assert(slice.left == 0 && slice.overrun && cursor.overrun);
}

START_TEST(table_gives_every_index_of_a_hash_after_growing)
{
    struct table table = {0};
    uint32_t index;
    struct table_probe probe = table_probe(&table, 7);
    ck_assert(!table_next(&table, &probe, &index));
    /* These hashes land in the last slots, so that probing wraps. */
    for (uint32_t i = 0; i < 300; i++)
        table_add(&table, UINT32_MAX - i % 100, i);
    uint32_t sum = 0;
    for (probe = table_probe(&table, UINT32_MAX - 7); table_next(&table, &probe, &index);)
        sum += index;
    ck_assert_uint_eq(sum, 7 + 107 + 207);
    free(table.slots);
}

START_TEST(string_set_numbers_each_string_once)
{
    struct string_set set = {0};
    ck_assert_uint_eq(string_set_find(&set, ""), NO_INDEX);
    for (unsigned i = 0; i < 4000; i++) {
        char text[16];
        snprintf(text, sizeof text, "%u", i % 2000);
        ck_assert_uint_eq(string_set_add(&set, text), i % 2000);
    }
    ck_assert_uint_eq(string_set_find(&set, "1999"), 1999);
    ck_assert_uint_eq(string_set_find(&set, "2000"), NO_INDEX);
    string_set_free(&set);
}

static void digest_of(const uint8_t *bytes, size_t size, size_t split, uint8_t out[32])
{
    struct digest digest = {0};
    digest_add(&digest, bytes, split);
    digest_add(&digest, bytes + split, size - split);
    digest_finish(&digest, out, 32);
}

START_TEST(every_bit_reaches_every_word_of_the_hashes)
{
    uint8_t bytes[77] = {0};
    uint8_t before[32];
    uint8_t after[32];
    digest_of(bytes, sizeof bytes, 0, before);
    uint64_t hash = hash_bytes(0, bytes, sizeof bytes);
    for (size_t bit = 0; bit < sizeof bytes * 8; bit++) {
        bytes[bit / 8] ^= 1 << bit % 8;
        digest_of(bytes, sizeof bytes, 0, after);
        for (size_t word = 0; word < sizeof after; word += 8)
            ck_assert_mem_ne(before + word, after + word, 8);
        ck_assert_uint_ne(hash_bytes(0, bytes, sizeof bytes), hash);
        bytes[bit / 8] = 0;
    }
    digest_of(bytes, sizeof bytes, 32, after);
    ck_assert_mem_ne(before, after, sizeof after);
    ck_assert_uint_ne(hash_bytes(0, bytes, sizeof bytes - 1), hash);
}

START_TEST(warnings_count_every_case_and_keep_the_first)
{
    static const struct warning_kind quirk = {.name = "quirk", .severity = SEVERITY_QUIRK};
    static const struct warning_kind damage = {.name = "damage", .severity = SEVERITY_DAMAGE};
    struct warnings all = {0};
    struct warnings more = {0};
    for (int i = 0; i < 80; i++) {
        warnings_add(&all, &quirk, "file", 8, "first %d", i);
        warnings_add(&more, &quirk, NULL, NO_OFFSET, "second %d", i);
    }
    warnings_add(&more, &damage, NULL, NO_OFFSET, "cut");
    ck_assert(!warnings_reach(&all, SEVERITY_DAMAGE));
    warnings_merge(&all, &more);
    warnings_free(&more);
    ck_assert(warnings_reach(&all, SEVERITY_DAMAGE) && !warnings_reach(&all, SEVERITY_FAILURE));
    ck_assert_uint_eq(warnings_count(&all, &quirk), 160);
    ck_assert_str_eq(ARRAY_LAST(&all.by_kind.items[0].cases)->detail, "second 19");
    warnings_free(&all);
}

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, array_grows_sorts_and_walks);
    tcase_add_exit_test(tests, a_count_that_wraps_is_exhaustion, EXHAUSTED);
    tcase_add_exit_test(tests, a_product_that_wraps_is_exhaustion, EXHAUSTED);
    tcase_add_loop_test(tests, buffer_and_cursor_agree_with_each_byte_order, 0, 2);
    tcase_add_test(tests, an_overrun_reads_as_nothing_and_stays);
    tcase_add_test(tests, a_slice_is_bounded_even_when_its_size_wraps);
    tcase_add_test(tests, table_gives_every_index_of_a_hash_after_growing);
    tcase_add_test(tests, string_set_numbers_each_string_once);
    tcase_add_test(tests, every_bit_reaches_every_word_of_the_hashes);
    tcase_add_test(tests, warnings_count_every_case_and_keep_the_first);
}
