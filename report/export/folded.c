#include <ctype.h>
#include <inttypes.h>

#include "base/buffer.h"
#include "report/call_tree.h"
#include "report/definitions.h"
#include "report/export/exports.h"

struct folder {
    const struct profile *profile;
    struct export_style style;
    FILE *out;
    char **labels; /* by function; each is made when it is first needed */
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

/* The size of the space that ends at `end`, or 0. Perl takes Unicode's spaces for spaces too. */
static size_t space_before(const uint8_t *start, const uint8_t *end)
{
    static const char *const spaces[] = {
        " ",      "\u00a0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005",
        "\u2006", "\u2007", "\u2008", "\u2009", "\u200a", "\u202f", "\u205f", "\u3000",
    };
    for (size_t i = 0; i < LENGTH_OF(spaces); i++) {
        size_t size = strlen(spaces[i]);
        if (size <= (size_t)(end - start) && memcmp(end - size, spaces[i], size) == 0)
            return size;
    }
    return 0;
}

static size_t skip_digits_back(const struct buffer *line, size_t end)
{
    while (end && isdigit(line->items[end - 1]))
        end--;
    return end;
}

/* flamegraph.pl reads "worker 2 31" as "worker" with two counts, so that space is spelled out. */
static void guard_final_number(struct buffer *line)
{
    size_t start = skip_digits_back(line, line->count);
    if (start && line->items[start - 1] == '.')
        start = skip_digits_back(line, start - 1);
    if (start == line->count || !isdigit(line->items[start]))
        return;
    size_t space = space_before(line->items, line->items + start);
    if (!space)
        return;
    size_t size = line->count - start + space;
    uint8_t *tail = memory_copy(line->items + start - space, size);
    line->count -= size;
    for (size_t i = 0; i < space; i++) {
        char spelled[sizeof "\\xNN"];
        buffer_bytes(line, spelled, (size_t)snprintf(spelled, sizeof spelled, "\\x%02x", tail[i]));
    }
    buffer_bytes(line, tail + space, size - space);
    free(tail);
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
    char **label = &folder->labels[call->function];
    if (!*label)
        *label = group_label(folder->profile, call->function, folder->style.grouping);
    append_name(line, *label);
    if (folder->style.marks_kinds)
        append_name(line, mark_of(folder->profile, call));
    guard_final_number(line);
    *ARRAY_PUSH(&folder->ends) = line->count;
    if (!call->self.samples)
        return;
    fwrite(line->items, 1, line->count, folder->out);
    fprintf(folder->out, " %" PRIu64 "\n",
            folder->style.counts_period ? call->self.period : call->self.samples);
}

void export_folded(const struct profile *profile, const struct export_style *style, FILE *out)
{
    struct folder folder = {.profile = profile, .style = *style, .out = out};
    folder.labels = memory_zeroed(profile->functions.count + 1, sizeof *folder.labels);
    call_tree_walk(profile, style->grouping, fold_call, &folder);
    for (size_t i = 0; i < profile->functions.count; i++)
        free(folder.labels[i]);
    free(folder.labels);
    free(folder.line.items);
    free(folder.ends.items);
}
