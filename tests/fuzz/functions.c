#include "tests/fuzz/functions.h"

#include "jitdump/inline_tree.h"
#include "jitdump/lines.h"
#include "tests/fuzz/harness.h"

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

void functions_require_sound(const struct dump *dump)
{
    ARRAY_FOR_EACH(load, &dump->loads)
        check_function(dump, load);
}
