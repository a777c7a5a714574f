#include <inttypes.h>

#include "base/buffer.h"
#include "report/call_tree.h"
#include "report/exports.h"

struct folder {
    const struct profile *profile;
    struct folded_style style;
    FILE *out;
    struct buffer line;
    ARRAY(size_t) ends; /* in the line, of each frame so far */
};

/* The format has no escapes, so the separator is spelled as any byte that is not plain. */
static void append_name(struct buffer *line, const char *name)
{
    for (const char *end; (end = strchr(name, ';')); name = end + 1) {
        buffer_bytes(line, name, (size_t)(end - name));
        buffer_bytes(line, "\\x3b", 4);
    }
    buffer_bytes(line, name, strlen(name));
}

static const char *mark_of(const struct profile *profile, const struct call *call)
{
    enum code_kind kind = function_module(profile, call->function)->kind;
    if (call->is_inlined)
        return "_[i]";
    return kind == CODE_JIT ? "_[j]" : kind == CODE_KERNEL ? "_[k]" : "";
}

static void fold_call(void *context, const struct call *call)
{
    struct folder *folder = context;
    struct buffer *line = &folder->line;
    folder->ends.count = call->depth;
    line->count = call->depth ? *ARRAY_LAST(&folder->ends) : 0;
    if (call->depth)
        buffer_u8(line, ';');
    append_name(line, function_name(folder->profile, call->function));
    if (folder->style.marks_kinds)
        append_name(line, mark_of(folder->profile, call));
    *ARRAY_PUSH(&folder->ends) = line->count;
    if (!call->self.samples)
        return;
    fwrite(line->items, 1, line->count, folder->out);
    fprintf(folder->out, " %" PRIu64 "\n",
            folder->style.counts_period ? call->self.period : call->self.samples);
}

void export_folded(const struct profile *profile, struct folded_style style, FILE *out)
{
    struct folder folder = {.profile = profile, .style = style, .out = out};
    call_tree_walk(profile, fold_call, &folder);
    free(folder.line.items);
    free(folder.ends.items);
}
