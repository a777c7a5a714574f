/* Whatever the writer writes, the reader reads back: random functions, from fixed seeds. */
#include <stdio.h>
#include <unistd.h>

#include "jitdump/inline_tree.h"
#include "jitdump/lines.h"
#include "jitdump/record.h"
#include "libjitwriter/jitwriter.h"
#include "tests/unit/unit.h"

#define SEEDS 24
#define FUNCTIONS 200
#define MAX_ITEMS 40
#define MAX_TEXT 200
#define MAX_CODE 70000

/* A function is made from its seed twice: to write it, and to compare it with what was read. */
struct made {
    uint64_t random;
    struct jitwriter_function function;
    uint8_t code[MAX_CODE];
    char texts[8][MAX_TEXT];
    struct jitwriter_line lines[MAX_ITEMS];
    struct jitwriter_inline_site sites[MAX_ITEMS];
    struct jitwriter_inline_range ranges[MAX_ITEMS];
    uintptr_t moved_to; /* or 0 */
};

static uint32_t below(struct made *made, size_t limit)
{
    made->random = made->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((made->random >> 33) % limit);
}

static const char *some_text(struct made *made)
{
    return made->texts[1 + below(made, 7)];
}

static size_t some_count(struct made *made)
{
    return below(made, 2) ? 0 : 1 + below(made, MAX_ITEMS);
}

static void make_lines(struct made *made)
{
    struct jitwriter_function *function = &made->function;
    function->lines = made->lines;
    function->line_count = some_count(made);
    uint32_t offset = 0;
    for (size_t i = 0; i < function->line_count; i++) {
        offset += below(made, (function->size - offset) / 4 + 1);
        made->lines[i].offset = offset;
        made->lines[i].line = below(made, 8) ? 1 + below(made, INT32_MAX) : 0;
        made->lines[i].column = below(made, 200);
        made->lines[i].file = i && below(made, 2) ? NULL : some_text(made);
    }
}

static void make_inline_tree(struct made *made)
{
    struct jitwriter_function *function = &made->function;
    function->inline_sites = made->sites;
    function->inline_ranges = made->ranges;
    function->inline_site_count = some_count(made);
    uint32_t end = 0;
    for (size_t i = 0; i < function->inline_site_count; i++) {
        made->sites[i].parent = below(made, i + 1);
        made->sites[i].call_line = below(made, 5000);
        made->sites[i].call_file = some_text(made);
        made->sites[i].name = some_text(made);
        if (end == function->size)
            continue;
        struct jitwriter_inline_range *range = &made->ranges[function->inline_range_count++];
        range->offset = end + below(made, (function->size - end + 3) / 4);
        range->size = 1 + below(made, (function->size - range->offset + 3) / 4);
        range->site = 1 + below(made, function->inline_site_count);
        end = range->offset + range->size;
    }
}

static const struct made *make(unsigned seed, unsigned index)
{
    static const struct jitwriter_unwind_step leaf = {.kind = JITWRITER_STEP_FRAME_GONE};
    static struct made made;
    made.random = (uint64_t)seed << 32 | index;
    /* A name may hold any bytes. The reader takes a file with control codes for damage. */
    for (size_t i = 0; i < 8; i++) {
        size_t length = 1 + below(&made, MAX_TEXT - 1);
        for (size_t j = 0; j < length; j++)
            made.texts[i][j] = (char)(i ? ' ' + below(&made, 95) : 1 + below(&made, 255));
        made.texts[i][length] = '\0';
    }
    made.function = (struct jitwriter_function){
        .struct_size = sizeof made.function, .name = made.texts[0], .read_from = made.code};
    made.function.code = (void *)(uintptr_t)(1 + below(&made, INT32_MAX));
    made.function.size = 1 + below(&made, below(&made, 30) ? 600 : MAX_CODE);
    for (size_t i = 0; i < made.function.size; i++)
        made.code[i] = (uint8_t)below(&made, 256);
    make_lines(&made);
    make_inline_tree(&made);
    made.function.unwind_steps = &leaf;
    made.function.unwind_step_count = below(&made, 2);
    if (!jitwriter_room_needed(&made.function)) /* as on a CPU that has no steps */
        made.function.unwind_step_count = 0;
    made.moved_to = below(&made, 4) ? 0 : (uintptr_t)made.function.code + 4096;
    return &made;
}

static void compare_lines(const struct jitwriter_function *function, const struct line_table *table)
{
    struct jitwriter_line wrote = {.file = ""};
    struct line_row read = {.file = ""};
    size_t next_line = 0, next_row = 0;
    for (uint32_t offset = 0; offset < function->size; offset++) {
        for (; next_line < function->line_count && function->lines[next_line].offset == offset;
             next_line++) {
            const char *file = function->lines[next_line].file;
            file = file ? file : wrote.file;
            wrote = function->lines[next_line];
            wrote.file = file;
        }
        if (next_row < table->rows.count && table->rows.items[next_row].offset == offset)
            read = table->rows.items[next_row++];
        if (read.line != wrote.line ||
            (wrote.line && (read.column != wrote.column || strcmp(read.file, wrote.file) != 0)))
            ck_abort_msg("offset %u has line %u, not %u", offset, read.line, wrote.line);
    }
    ck_assert_uint_eq(next_row, table->rows.count);
}

static void compare_trees(const struct jitwriter_function *function, const struct inline_tree *tree)
{
    ck_assert_uint_eq(tree->sites.count, function->inline_site_count);
    ck_assert_uint_eq(tree->ranges.count, function->inline_range_count);
    for (size_t i = 0; i < tree->sites.count; i++) {
        const struct inline_site *read = &tree->sites.items[i];
        const struct jitwriter_inline_site *wrote = &function->inline_sites[i];
        if (read->parent != wrote->parent || read->call_line != wrote->call_line ||
            strcmp(read->name, wrote->name) != 0 || strcmp(read->call_file, wrote->call_file) != 0)
            ck_abort_msg("site %zu differs", i + 1);
    }
    if (tree->ranges.count)
        ck_assert_mem_eq(tree->ranges.items, function->inline_ranges,
                         tree->ranges.count * sizeof *tree->ranges.items);
}

static void compare_dump(struct dump *dump, unsigned seed)
{
    struct line_table lines = {0};
    struct inline_tree tree = {0};
    size_t moves = 0;
    ck_assert_uint_eq(dump->loads.count, FUNCTIONS);
    for (unsigned i = 0; i < FUNCTIONS; i++) {
        const struct made *made = make(seed, i);
        const struct dump_load *load = &dump->loads.items[i];
        ck_assert_str_eq(dump_load_name(dump, load), made->function.name);
        ck_assert_uint_eq(load->address, (uintptr_t)made->function.code);
        ck_assert_uint_eq(load->size, made->function.size);
        ck_assert(memcmp(dump_load_code(dump, load), made->code, load->size) == 0);
        ck_assert_uint_eq(load->unwind_offset != 0, made->function.unwind_step_count);
        dump_read_lines(dump, load, &lines, &dump->warnings);
        compare_lines(&made->function, &lines);
        dump_read_inline_tree(dump, load, &tree, &dump->warnings);
        compare_trees(&made->function, &tree);
        if (!made->moved_to)
            continue;
        ck_assert_uint_lt(moves, dump->moves.count);
        const struct dump_move *move = &dump->moves.items[moves++];
        ck_assert(move->load == i && move->old_address == load->address &&
                  move->size == load->size);
        ck_assert_uint_eq(move->new_address, made->moved_to);
    }
    ck_assert_uint_eq(moves, dump->moves.count);
    ck_assert_uint_eq(dump->warnings.by_kind.count, 0);
    free(lines.rows.items);
    inline_tree_free(&tree);
}

static void read_back(const char *path, unsigned seed)
{
    struct error error;
    struct dump *dump =
        dump_open(path, &(struct dump_options){.line_bias = LINE_BIAS_DETECT}, &error);
    ck_assert_msg(dump, "%s", error.message);
    compare_dump(dump, seed);
    dump_close(dump);
}

START_TEST(the_reader_reads_back_what_the_writer_wrote)
{
    unsigned seed = (unsigned)_i;
    struct jitwriter_options options = {
        .struct_size = sizeof options,
        .directory = ".",
        .mode = seed % 2 ? JITWRITER_MODE_MAPPED : JITWRITER_MODE_APPEND,
    };
    jitwriter *writer;
    ck_assert_msg(jitwriter_open(&writer, &options) == 0, "%s", jitwriter_error());
    for (unsigned i = 0; i < FUNCTIONS; i++) {
        const struct made *made = make(seed, i);
        uint64_t id;
        ck_assert_msg(jitwriter_add_function(writer, &made->function, &id) == 0, "%s",
                      jitwriter_error());
        if (made->moved_to)
            ck_assert_int_eq(jitwriter_move(writer, id, (void *)made->moved_to), 0);
    }

    /* As a kill would leave it, and then closed. */
    char path[4096];
    snprintf(path, sizeof path, "%s", jitwriter_path(writer));
    read_back(path, seed);
    ck_assert_int_eq(jitwriter_close(writer), 0);
    read_back(path, seed);
    unlink(path);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_reader_reads_back_what_the_writer_wrote, 0, SEEDS);
}
