#include "report/jit_functions.h"

#include "inject/image.h"

/* How many items start at or before `offset`. Each begins with its own offset, and they ascend. */
static size_t count_started(const void *items, size_t count, size_t item_size, uint32_t offset)
{
    size_t low = 0;
    while (count) {
        size_t half = count / 2;
        const uint32_t *start = (const void *)((const char *)items + (low + half) * item_size);
        low += *start <= offset ? count - half : 0;
        count = half;
    }
    return low;
}

#define COUNT_STARTED(array, offset)                                                               \
    count_started((array)->items, (array)->count, sizeof *(array)->items, offset)

static const struct jit_function *read_once(struct jit_functions *functions,
                                            const struct dump *dump, const struct dump_load *load,
                                            struct warnings *warnings)
{
    uint64_t *known = number_map_at(&functions->by_load, (uintptr_t)load, 0);
    if (!*known) {
        struct jit_function *function = ARRAY_PUSH(&functions->list);
        *function = (struct jit_function){0};
        dump_read_lines(dump, load, &function->lines, warnings);
        dump_read_inline_tree(dump, load, &function->inlines, warnings);
        *known = functions->list.count;
    }
    return &functions->list.items[*known - 1];
}

static uint32_t site_at(const struct inline_tree *tree, uint32_t offset)
{
    size_t started = COUNT_STARTED(&tree->ranges, offset);
    const struct jitdump_inline_range *range = started ? &tree->ranges.items[started - 1] : NULL;
    return range && offset - range->offset < range->size ? range->site : 0;
}

void jit_functions_describe(struct jit_functions *functions, const struct dump *dump,
                            const struct dump_load *load, uint32_t offset,
                            struct source_frames *frames, struct warnings *warnings)
{
    const char *name = dump_load_name(dump, load);
    source_frames_begin(frames, *name ? name : IMAGE_UNNAMED);
    const struct jit_function *function = read_once(functions, dump, load, warnings);

    const struct inline_site *sites = function->inlines.sites.items;
    for (uint32_t site = site_at(&function->inlines, offset); site; site = sites[site - 1].parent)
        *ARRAY_PUSH(&functions->calls) = site;
    while (functions->calls.count) {
        const struct inline_site *site =
            &sites[functions->calls.items[--functions->calls.count] - 1];
        source_frames_add_call(frames, site->name, site->call_file, site->call_line);
    }

    size_t started = COUNT_STARTED(&function->lines.rows, offset);
    if (started) {
        const struct line_row *row = &function->lines.rows.items[started - 1];
        source_frames_set_line(frames, row->file, row->line);
    }
}

void jit_functions_free(struct jit_functions *functions)
{
    ARRAY_FOR_EACH(function, &functions->list) {
        free(function->lines.rows.items);
        inline_tree_free(&function->inlines);
    }
    free(functions->list.items);
    free(functions->calls.items);
    number_map_free(&functions->by_load);
}
