#include "jitdump/source_texts.h"

#include "base/search.h"
#include "jitdump/record.h"

static int compare_texts(const void *left, const void *right)
{
    const struct dump_source_text *a = left, *b = right;
    int order = a->name == b->name ? 0 : strcmp(a->name, b->name);
    return order ? order : COMPARE(a->offset, b->offset);
}

void dump_sort_source_texts(struct dump *dump)
{
    ARRAY_SORT(&dump->source_texts, compare_texts);
}

const struct dump_source_text *dump_find_source_text(const struct dump *dump,
                                                     const struct dump_load *load, const char *file)
{
    const struct dump_source_text *texts = dump->source_texts.items, key = {load->offset, file};
    size_t count = dump->source_texts.count;
    size_t before = COUNT_PASSING(count, i, compare_texts(&texts[i], &key) < 0);
    if (before && strcmp(texts[before - 1].name, file) == 0)
        return &texts[before - 1];
    return before < count && strcmp(texts[before].name, file) == 0 ? &texts[before] : NULL;
}

struct cursor dump_read_source_text(const struct dump *dump, const struct dump_source_text *text)
{
    struct dump_record record;
    if (!dump_record_at(dump, text->offset, RECORD_SOURCE, &record))
        return cursor_over(dump->bytes, 0, false);
    return cursor_slice(&record.rest, record.source.text_size, 1);
}
