/* The reader, on dumps that are built here record by record. */
#include <stdio.h>

#include "base/buffer.h"
#include "jitdump/lines.h"
#include "jitdump/v8_names.h"
#include "jitdump/walk.h"
#include "tests/unit/unit.h"

#define PID 77
#define FUNCTIONS 3
#define CODE_SIZE 32
#define ADDRESS_OF(number) (UINT64_C(0x10000) + 0x100 * (uint64_t)(number))

static const char *const names[FUNCTIONS] = {"first", "second", "third"};

struct draft {
    struct buffer bytes;
    size_t load_starts[FUNCTIONS], load_ends[FUNCTIONS];
};

static void add_words(struct buffer *out, const uint64_t *words, size_t count)
{
    buffer_bytes(out, words, count * sizeof *words);
}

static void add_record(struct buffer *out, uint32_t id, struct buffer *body)
{
    uint32_t prefix[] = {id, (uint32_t)(RECORD_PREFIX_SIZE + body->count)};
    buffer_bytes(out, prefix, sizeof prefix);
    add_words(out, (uint64_t[]){1000 + out->count}, 1);
    buffer_bytes(out, body->items, body->count);
    body->count = 0;
}

/* Function n has lines 10n + 1 and, from offset 8, 10n + 2. The second function moves at the end.
 */
static struct draft draft_dump(void)
{
    struct draft draft = {0};
    struct buffer body = {0};
    struct jitdump_header header = {
        .magic = JITDUMP_MAGIC, .version = 1, .size = sizeof header, .pid = PID};
    buffer_bytes(&draft.bytes, &header, sizeof header);
    const uint32_t ids[] = {PID, PID};
    for (uint32_t n = 0; n < FUNCTIONS; n++) {
        add_words(&body, (uint64_t[]){ADDRESS_OF(n), 2}, 2);
        for (uint32_t row = 0; row < 2; row++) {
            add_words(&body, (uint64_t[]){ADDRESS_OF(n) + UINT64_C(8) * row}, 1);
            buffer_bytes(&body, (uint32_t[]){10 * n + row + 1, 5}, 2 * sizeof(uint32_t));
            buffer_string(&body, "a.c");
        }
        add_record(&draft.bytes, JITDUMP_ID_DEBUG, &body);
        buffer_bytes(&body, ids, sizeof ids);
        add_words(&body, (uint64_t[]){ADDRESS_OF(n), ADDRESS_OF(n), CODE_SIZE, n}, 4);
        buffer_string(&body, names[n]);
        for (int i = 0; i < CODE_SIZE; i++)
            buffer_u8(&body, (uint8_t)(0x90 + n));
        draft.load_starts[n] = draft.bytes.count;
        add_record(&draft.bytes, JITDUMP_ID_LOAD, &body);
        draft.load_ends[n] = draft.bytes.count;
    }
    buffer_bytes(&body, ids, sizeof ids);
    add_words(&body, (uint64_t[]){ADDRESS_OF(9), ADDRESS_OF(1), ADDRESS_OF(9), CODE_SIZE, 1}, 5);
    add_record(&draft.bytes, JITDUMP_ID_MOVE, &body);
    free(body.items);
    return draft;
}

static struct dump *open_start_of(const struct draft *draft, size_t size)
{
    FILE *file = fopen("reader.dump", "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(draft->bytes.items, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
    struct error error = {0};
    return dump_open("reader.dump", &(struct dump_options){.line_bias = LINE_BIAS_DETECT}, &error);
}

static void expect_function(const struct dump *dump, size_t index, uint32_t n)
{
    const struct dump_load *load = &dump->loads.items[index];
    ck_assert_str_eq(dump_load_name(dump, load), names[n]);
    ck_assert_uint_eq(load->address, ADDRESS_OF(n));
    ck_assert_uint_eq(dump_load_code(dump, load)[CODE_SIZE - 1], 0x90 + n);
    struct line_table table = {0};
    dump_read_lines(dump, load, &table, NULL);
    ck_assert_uint_eq(table.rows.count, 2);
    ck_assert_uint_eq(table.rows.items[1].offset, 8);
    ck_assert_uint_eq(table.rows.items[1].line, 10 * n + 2);
    ck_assert_str_eq(table.rows.items[1].file, "a.c");
    free(table.rows.items);
}

START_TEST(a_move_finds_its_load_and_the_walk_sees_every_record)
{
    struct draft draft = draft_dump();
    struct dump *dump = open_start_of(&draft, draft.bytes.count);
    ck_assert_uint_eq(dump->moves.count, 1);
    ck_assert_uint_eq(dump->moves.items[0].load, 1);
    ck_assert_uint_eq(dump->moves.items[0].new_address, ADDRESS_OF(9));
    struct dump_walk walk;
    dump_walk_begin(&walk, dump, NULL);
    uint64_t offset = dump->header.size;
    for (const struct dump_record *record; (record = dump_walk_next(&walk)); offset += record->size)
        ck_assert_uint_eq(record->offset, offset);
    ck_assert_uint_eq(offset, draft.bytes.count);
    dump_close(dump);
    free(draft.bytes.items);
}
END_TEST

START_TEST(a_cut_at_any_byte_keeps_exactly_the_whole_loads)
{
    struct draft draft = draft_dump();
    for (size_t size = sizeof(struct jitdump_header); size <= draft.bytes.count; size++) {
        struct dump *dump = open_start_of(&draft, size);
        uint32_t whole = 0;
        while (whole < FUNCTIONS && draft.load_ends[whole] <= size)
            whole++;
        ck_assert_uint_eq(dump->loads.count, whole);
        for (uint32_t n = 0; n < whole; n++)
            expect_function(dump, n, n);
        dump_close(dump);
    }
    free(draft.bytes.items);
}
END_TEST

START_TEST(damage_costs_only_the_load_that_it_hits)
{
    struct draft draft = draft_dump();
    memset(draft.bytes.items + draft.load_starts[_i], 0xa5, RECORD_PREFIX_SIZE);
    struct dump *dump = open_start_of(&draft, draft.bytes.count);
    ck_assert_uint_eq(dump->loads.count, FUNCTIONS - 1);
    for (uint32_t index = 0; index < FUNCTIONS - 1; index++)
        expect_function(dump, index, index + (index >= (uint32_t)_i));
    dump_close(dump);
    free(draft.bytes.items);
}
END_TEST

START_TEST(v8_names_give_tier_file_and_start)
{
    static const struct {
        const char *text, *file;
        enum v8_tier tier;
        uint32_t line, column;
    } cases[] = {
        {"JS:~get size /my app/a.js:3:21", "/my app/a.js:3:21", V8_INTERPRETED, 3, 21},
        {"JS:open node:fs:7:1", "node:fs:7:1", V8_INTERPRETED, 7, 1},
        {"JS:^ file:///a.mjs:1:1", "file:///a.mjs:1:1", V8_BASELINE, 1, 1},
        {"JS:o+run a.js:2:13", "a.js:2:13", V8_MAGLEV, 2, 13},
        {"JS:*'run /a.js:2:13", "/a.js:2:13", V8_TURBOFAN, 2, 13},
    };
    struct v8_name name;
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        ck_assert(v8_name_parse(cases[i].text, &name));
        ck_assert_int_eq(name.tier, cases[i].tier);
        ck_assert_str_eq(name.function + v8_name_file_start(&name), cases[i].file);
        ck_assert_uint_eq(name.start, v8_position(cases[i].line, cases[i].column));
    }
    ck_assert(!v8_name_parse("Builtin:JSEntry", &name));
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_move_finds_its_load_and_the_walk_sees_every_record);
    tcase_add_test(tests, a_cut_at_any_byte_keeps_exactly_the_whole_loads);
    tcase_add_loop_test(tests, damage_costs_only_the_load_that_it_hits, 0, FUNCTIONS);
    tcase_add_test(tests, v8_names_give_tier_file_and_start);
}
