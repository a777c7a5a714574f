#include "perfdata/container.h"

#include "base/files/file.h"
#include "perfdata/record.h"

/* perf leaves up to a page before the records. Keeping that keeps a plain copy identical. */
#define LARGEST_GAP 4096u

static void append_section(struct buffer *out, struct perfdata_section section)
{
    buffer_u64(out, section.offset);
    buffer_u64(out, section.size);
}

void container_begin_file(struct sink *sink, const struct recording *recording,
                          struct perfdata_header *header)
{
    const struct events *events = &recording->events;
    struct buffer out = {.swap = recording->swap};
    buffer_zeros(&out, sizeof *header);
    ARRAY_FOR_EACH(event, &events->list)
        ARRAY_FOR_EACH(id, &event->ids)
            buffer_u64(&out, *id);
    *header = (struct perfdata_header){.attrs.offset = out.count};
    struct perfdata_section ids = {.offset = sizeof *header};
    ARRAY_FOR_EACH(event, &events->list) {
        ids.size = event->ids.count * sizeof(uint64_t);
        buffer_bytes(&out, event->attr.items, event->attr.count);
        append_section(&out, ids);
        ids.offset += ids.size;
        header->attr_entry_size = event->attr.count + sizeof ids;
    }
    header->attrs.size = out.count - header->attrs.offset;
    if (recording->data_offset - out.count <= LARGEST_GAP)
        buffer_zeros(&out, (size_t)recording->data_offset - out.count);
    header->data.offset = out.count;
    sink_drain(sink, &out);
    free(out.items);
}

static void write_features(struct sink *sink, const struct recording *recording)
{
    struct buffer table = {.swap = recording->swap};
    struct perfdata_section section = {.offset = sink->size};
    for (size_t number = 0; number < PERFDATA_FEATURE_COUNT; number++)
        section.offset += recording->features[number] ? sizeof section : 0;
    for (size_t number = 0; number < PERFDATA_FEATURE_COUNT; number++) {
        if (!recording->features[number])
            continue;
        section.size = recording->features[number]->count;
        append_section(&table, section);
        section.offset += section.size;
    }
    sink_drain(sink, &table);
    for (size_t number = 0; number < PERFDATA_FEATURE_COUNT; number++)
        if (recording->features[number])
            sink_write(sink, recording->features[number]->items,
                       recording->features[number]->count);
    free(table.items);
}

static void append_bitmap(struct buffer *out, const struct recording *recording)
{
    size_t bits = recording->feature_word_size * 8;
    for (size_t first = 0; first < PERFDATA_FEATURE_COUNT; first += bits) {
        uint64_t word = 0;
        for (size_t bit = 0; bit < bits; bit++)
            word |= (uint64_t)(recording->features[first + bit] != NULL) << bit;
        buffer_integer(out, word, recording->feature_word_size);
    }
}

bool container_end_file(struct sink *sink, const struct recording *recording,
                        struct perfdata_header *header)
{
    struct buffer out = {.swap = recording->swap};
    /* A size of 0 would say that the file was never closed. */
    if (sink->size == header->data.offset) {
        record_end(&out, record_begin(&out, PERFDATA_FINISHED_ROUND, 0));
        sink_drain(sink, &out);
    }
    header->data.size = sink->size - header->data.offset;
    write_features(sink, recording);
    buffer_u64(&out, PERFDATA_MAGIC);
    buffer_u64(&out, sizeof *header);
    buffer_u64(&out, header->attr_entry_size);
    append_section(&out, header->attrs);
    append_section(&out, header->data);
    append_section(&out, header->event_types);
    append_bitmap(&out, recording);
    bool ok = sink_finish(sink);
    if (ok && !file_write_at(sink->fd, out.items, out.count, 0))
        ok = FAIL_SYSTEM(sink->error, sink->name, "write");
    free(out.items);
    return ok;
}
