#include "jitdump/v8_calls.h"

#include "base/number.h"
#include "base/number_map.h"

/* Of the functions whose loops are nested deeper than this, only the innermost gets a frame. */
#define DEEPEST_CALL 8u

/* An inlined function that the entries are inside, up to the one numbered `last`. */
struct open_call {
    const struct v8_function *function;
    uint32_t site;
    size_t last;
};

struct builder {
    struct v8_code *code;
    struct inline_tree *tree;
    struct number_map sites;                 /* by parent and function: a site's number */
    struct open_call open[DEEPEST_CALL + 1]; /* the first is the outer function */
    size_t depth;
};

static uint32_t site_for(struct builder *builder, const struct open_call *caller,
                         const struct v8_function *function)
{
    const struct v8_code *code = builder->code;
    struct inline_tree *tree = builder->tree;
    uint64_t *known = number_map_at(&builder->sites, caller->site, (uintptr_t)function);
    if (!*known) {
        *ARRAY_PUSH(&tree->sites) = (struct inline_site){
            .parent = caller->site,
            .name = v8_function_frame_name(code->dump, code->functions, function, code->tier),
            .call_file = caller->function->file,
            .depth = caller->site ? tree->sites.items[caller->site - 1].depth + 1 : 1,
        };
        *known = tree->sites.count;
    }
    return (uint32_t)*known;
}

/* perf looks up a return address as it is, so that byte must stay with the call before it. */
static void keep_returns_with_calls(const struct v8_code *code)
{
    struct debug_entry *entries = code->entries->items;
    for (size_t first = 0, end; first < code->entries->count; first = end) {
        for (end = first + 1;
             end < code->entries->count && entries[end].address == entries[first].address;)
            end++;
        uint64_t offset = v8_code_offset(code, first);
        if (offset >= code->load->size || (first ? v8_code_inlined_at(code, first - 1) : NULL) ==
                                              v8_code_inlined_at(code, end - 1))
            continue;
        if (v8_follows_call(&code->machine, (uint32_t)offset))
            for (size_t i = first; i < end; i++)
                entries[i].address++;
    }
}

static void add_range(struct builder *builder, size_t entry, uint32_t site)
{
    uint64_t offset = v8_code_offset(builder->code, entry);
    uint64_t end = v8_code_offset(builder->code, entry + 1);
    struct inline_tree *tree = builder->tree;
    struct jitdump_inline_range *last = tree->ranges.count ? ARRAY_LAST(&tree->ranges) : NULL;
    uint64_t covered = last ? (uint64_t)last->offset + last->size : 0;
    if (offset < covered || offset >= end || end > builder->code->load->size)
        return;
    if (last && last->site == site && covered == offset)
        last->size += (uint32_t)(end - offset);
    else
        *ARRAY_PUSH(&tree->ranges) = (struct jitdump_inline_range){
            .offset = (uint32_t)offset, .size = (uint32_t)(end - offset), .site = site};
}

/* Makes `function` the innermost open call, until the entry `last` at least. */
static void enter(struct builder *builder, const struct v8_function *function, size_t last)
{
    for (size_t depth = 1; depth < builder->depth; depth++)
        if (builder->open[depth].function == function)
            builder->depth = depth;
    struct open_call *open = &builder->open[builder->depth];
    if (open->function != function) {
        if (builder->depth == DEEPEST_CALL)
            open = &builder->open[--builder->depth];
        open[1] = (struct open_call){function, site_for(builder, open, function), 0};
        open = &builder->open[++builder->depth];
    }
    open->last = (size_t)max_u64(open->last, min_u64(last, open[-1].last));
}

void v8_find_calls(struct v8_code *code, const v8_loops *loops, struct inline_tree *tree)
{
    size_t last = code->entries->count - 1;
    struct builder builder = {.code = code, .tree = tree, .open = {{code->outer, 0, last}}};
    keep_returns_with_calls(code);
    size_t loop = 0;
    /* The last entry runs on over helper code that the whole function shares, so it gets no call.
     */
    for (size_t entry = 0; entry < last; entry++) {
        while (builder.open[builder.depth].last < entry)
            builder.depth--;
        for (; loop < loops->count && loops->items[loop].first == entry; loop++)
            enter(&builder, loops->items[loop].function, (size_t)loops->items[loop].last);
        const struct v8_function *function = v8_code_inlined_at(code, entry);
        if (function)
            enter(&builder, function, entry);
        if (builder.depth)
            add_range(&builder, entry, builder.open[builder.depth].site);
    }
    number_map_free(&builder.sites);
}
