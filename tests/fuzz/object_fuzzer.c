/* The input is the address of some code, then an ELF object that describes it. */
#include "agents/gdb/elf_view.h"
#include "base/buffer.h"
#include "jitdump/inline_tree.h"
#include "jitdump/lines.h"
#include "tests/fuzz/harness.h"

#define FUNCTIONS 3u
#define CODE_SIZE 96u

static void write_dump(uint64_t address, struct cursor elf)
{
    struct buffer out = {0};
    struct jitdump_header header = {JITDUMP_MAGIC, 1, sizeof header, 62, .pid = 1};
    buffer_bytes(&out, &header, sizeof header);
    struct jitdump_object object = {
        .extension = {{JITDUMP_ID_EXTENSION, (uint32_t)(sizeof object + elf.left), 1},
                      JITDUMP_EXTENSION_MAGIC,
                      JITDUMP_SUBTYPE_OBJECT,
                      JITDUMP_EXTENSION_VERSION},
        .load_count = FUNCTIONS,
        .object_size = elf.left,
    };
    buffer_bytes(&out, &object, sizeof object);
    buffer_bytes(&out, elf.next, elf.left);
    static const char name_and_code[2 + CODE_SIZE] = "f";
    for (uint64_t i = 0; i < FUNCTIONS; i++, address += CODE_SIZE) {
        struct jitdump_load load = {
            .record = {JITDUMP_ID_LOAD, sizeof load + sizeof name_and_code, 1},
            .pid = 1,
            .vma = address,
            .code_address = address,
            .code_size = CODE_SIZE,
            .code_index = i};
        buffer_bytes(&out, &load, sizeof load);
        buffer_bytes(&out, name_and_code, sizeof name_and_code);
    }
    harness_write_file("jit-1.dump", out.items, out.count);
    free(out.items);
}

static void check_function(const struct dump *dump, const struct dump_load *load)
{
    struct line_table table = {0};
    dump_read_lines(dump, load, &table, NULL);
    ARRAY_FOR_EACH(row, &table.rows)
        REQUIRE(row->offset < load->size && !row->line == !*row->file &&
                (row == table.rows.items || row[-1].offset < row->offset));
    free(table.rows.items);

    struct inline_tree tree = {0};
    dump_read_inline_tree(dump, load, &tree, NULL);
    ARRAY_FOR_EACH(site, &tree.sites)
        REQUIRE(site->parent <= site - tree.sites.items &&
                site->depth == (site->parent ? tree.sites.items[site->parent - 1].depth + 1 : 1));
    uint64_t end = 0;
    ARRAY_FOR_EACH(range, &tree.ranges) {
        REQUIRE(range->offset >= end && range->size && range->site <= tree.sites.count);
        end = (uint64_t)range->offset + range->size;
    }
    REQUIRE(end <= load->size);
    inline_tree_free(&tree);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct cursor input = cursor_over(bytes, size, HOST_IS_BIG_ENDIAN);
    uint64_t address = cursor_u64(&input) & INT64_MAX;
    if (input.overrun)
        return 0;
    void *aligned = memory_copy(input.next, input.left);
    elf_first_code(aligned, input.left);
    free(aligned);

    harness_begin();
    write_dump(address, input);
    struct error error;
    struct dump *dump = dump_open("jit-1.dump", &(struct dump_options){0}, &error);
    REQUIRE(dump && dump->loads.count == FUNCTIONS);
    ARRAY_FOR_EACH(load, &dump->loads)
        check_function(dump, load);
    dump_close(dump);
    return 0;
}
