#include "jitdump/inline_tree.h"

#include "base/search.h"
#include "jitdump/object/functions.h"
#include "jitdump/record.h"
#include "jitdump/warning_kinds.h"

_Static_assert(JITDUMP_MAX_INLINE_DEPTH == 1024, "a message below names the limit");

static const char *read_sites(struct cursor sites, struct cursor strings, struct inline_tree *tree)
{
    if (sites.left && (!strings.left || strings.next[strings.left - 1]))
        return "has strings that do not end with a NUL";
    while (sites.left) {
        uint32_t parent = cursor_u32(&sites);
        uint32_t name = cursor_u32(&sites);
        uint32_t call_file = cursor_u32(&sites);
        uint32_t call_line = cursor_u32(&sites);
        if (parent > tree->sites.count)
            return "has a site whose parent does not come before it";
        if (name >= strings.left || call_file >= strings.left)
            return "has a site whose name or file lies outside its strings";
        uint32_t depth = parent ? tree->sites.items[parent - 1].depth + 1 : 1;
        if (depth > JITDUMP_MAX_INLINE_DEPTH)
            return "is deeper than the limit of 1024 calls";
        *ARRAY_PUSH(&tree->sites) = (struct inline_site){
            .parent = parent,
            .call_line = call_line,
            .name = (const char *)strings.next + name,
            .call_file = (const char *)strings.next + call_file,
            .depth = depth,
        };
    }
    return NULL;
}

static const char *read_ranges(struct cursor ranges, uint32_t code_size, struct inline_tree *tree)
{
    for (uint64_t end = 0; ranges.left;) {
        struct jitdump_inline_range range;
        range.offset = cursor_u32(&ranges);
        range.size = cursor_u32(&ranges);
        range.site = cursor_u32(&ranges);
        if (range.offset < end)
            return "has ranges that overlap or do not ascend";
        end = (uint64_t)range.offset + range.size;
        if (end > code_size)
            return "has a range outside the code";
        if (range.site > tree->sites.count)
            return "has a range of a site that it does not list";
        if (range.size)
            *ARRAY_PUSH(&tree->ranges) = range;
    }
    return NULL;
}

static const char *read_tree(struct dump_record *record, uint32_t code_size,
                             struct inline_tree *tree)
{
    struct cursor *rest = &record->rest;
    struct cursor sites =
        cursor_slice(rest, record->inline_tree.site_count, sizeof(struct jitdump_inline_site));
    struct cursor ranges =
        cursor_slice(rest, record->inline_tree.range_count, sizeof(struct jitdump_inline_range));
    struct cursor strings = cursor_slice(rest, record->inline_tree.strings_size, 1);
    if (rest->overrun)
        return "claims more than its record holds";
    const char *fault = read_sites(sites, strings, tree);
    return fault ? fault : read_ranges(ranges, code_size, tree);
}

void dump_read_inline_tree(const struct dump *dump, const struct dump_load *load,
                           struct inline_tree *tree, struct warnings *warnings)
{
    struct dump_record record;
    tree->sites.count = tree->ranges.count = 0;
    if (!load->inline_offset)
        object_read_inline_tree(dump, load, tree);
    if (!dump_record_at(dump, load->inline_offset, RECORD_INLINE_TREE, &record))
        return;
    const char *fault = read_tree(&record, load->size, tree);
    if (!fault)
        return;
    tree->sites.count = tree->ranges.count = 0;
    if (warnings)
        warnings_add(warnings, &warning_invalid_inline_tree, dump->path, load->inline_offset,
                     "the inline tree of '%.200s' %s", dump_load_name(dump, load), fault);
}

uint32_t inline_tree_site_at(const struct inline_tree *tree, uint32_t offset)
{
    const struct jitdump_inline_range *ranges = tree->ranges.items;
    size_t started = COUNT_PASSING(tree->ranges.count, i, ranges[i].offset <= offset);
    const struct jitdump_inline_range *range = started ? &ranges[started - 1] : NULL;
    return range && offset - range->offset < range->size ? range->site : 0;
}

void inline_tree_free(struct inline_tree *tree)
{
    free(tree->sites.items);
    free(tree->ranges.items);
    *tree = (struct inline_tree){0};
}
