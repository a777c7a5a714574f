#include "perfdata/container.h"

#include "perfdata/record.h"
#include "perfdata/warning_kinds.h"

/* An older perf stops at a feature that it does not know, and every version in use knows these. */
#define PIPE_FEATURE_LIMIT 32u
/* Up to here come perf 7.2's notes on the CPU, which it does without. Their loss is no news. */
#define LAST_KNOWN_FEATURE 34u
#define UPDATE_NAME 2u
#define LARGEST_BODY ((PERFDATA_MAX_RECORD_SIZE & ~7u) - sizeof(struct perfdata_record_header))

static void write_record(struct sink *sink, struct buffer *record)
{
    buffer_align(record, 8);
    record_end(record, 0);
    sink_drain(sink, record);
}

static void write_event(struct sink *sink, struct buffer *record, const struct event *event)
{
    if (event->attr.count + event->ids.count * sizeof(uint64_t) > LARGEST_BODY) {
        error_describe(
            sink->error, sink->name, NO_OFFSET,
            "an event has too many ids for the pipe format's limit of %zu bytes; write to a "
            "file with -o",
            LARGEST_BODY);
        sink->failed = true;
        return;
    }
    record_begin(record, PERFDATA_HEADER_ATTR, 0);
    size_t attr = record->count;
    buffer_bytes(record, event->attr.items, event->attr.count);
    /* Here this field alone says where the ids begin. */
    buffer_patch(record, attr + offsetof(struct perfdata_attr, size), event->attr.count,
                 sizeof(uint32_t));
    ARRAY_FOR_EACH(id, &event->ids)
        buffer_u64(record, *id);
    record_end(record, 0);
    sink_drain(sink, record);
}

/* The others have records of their own, or perf reads them only from a file. */
static bool travels_as_feature_record(size_t number)
{
    switch (number) {
    case 0:
    case PERFDATA_FEATURE_TRACING_DATA:
    case PERFDATA_FEATURE_BUILD_ID:
    case PERFDATA_FEATURE_BRANCH_STACK:
    case PERFDATA_FEATURE_AUXTRACE:
    case PERFDATA_FEATURE_STAT:
    case PERFDATA_FEATURE_CACHE:
        return false;
    default:
        return number < PIPE_FEATURE_LIMIT || number > LAST_KNOWN_FEATURE;
    }
}

static void write_features(struct sink *sink, struct buffer *record,
                           const struct recording *recording, struct warnings *warnings)
{
    for (size_t number = 0; number < PERFDATA_FEATURE_COUNT; number++) {
        const struct buffer *feature = recording->features[number];
        if (!feature || !feature->count || !travels_as_feature_record(number))
            continue;
        if (number >= PIPE_FEATURE_LIMIT || feature->count + sizeof(uint64_t) > LARGEST_BODY) {
            warnings_add(warnings, &warning_feature_left_out, recording->name, NO_OFFSET,
                         "feature %zu is past a pipe's limits of number %u and %zu bytes", number,
                         PIPE_FEATURE_LIMIT - 1, LARGEST_BODY - sizeof(uint64_t));
            continue;
        }
        record_begin(record, PERFDATA_HEADER_FEATURE, 0);
        buffer_u64(record, number);
        buffer_bytes(record, feature->items, feature->count);
        /* No padding: perf tells the versions of the CPU topology apart by their sizes. */
        record_end(record, 0);
        sink_drain(sink, record);
    }
}

/* In a pipe, perf script has made up a name for each event before it reads the features. */
static void write_event_names(struct sink *sink, struct buffer *record,
                              const struct recording *recording)
{
    struct cursor descriptions = recording_feature(recording, PERFDATA_FEATURE_EVENT_DESC);
    cursor_u32(&descriptions);
    uint32_t attr_size = cursor_u32(&descriptions);
    ARRAY_FOR_EACH(event, &recording->events.list) {
        cursor_take(&descriptions, attr_size);
        uint32_t id_count = cursor_u32(&descriptions);
        struct cursor text = cursor_slice(&descriptions, cursor_u32(&descriptions), 1);
        cursor_slice(&descriptions, id_count, sizeof(uint64_t));
        const char *name = cursor_string(&text);
        bool can_be_named = event->ids.count || event == recording->events.list.items;
        if (!*name || !can_be_named || strlen(name) + 2 * sizeof(uint64_t) >= LARGEST_BODY)
            continue;
        record_begin(record, PERFDATA_EVENT_UPDATE, 0);
        buffer_u64(record, UPDATE_NAME);
        buffer_u64(record, event->ids.count ? *event->ids.items : 0);
        buffer_string(record, name);
        write_record(sink, record);
    }
}

static void write_tracing_data(struct sink *sink, struct buffer *record, struct cursor data)
{
    if (!data.left)
        return;
    record_begin(record, PERFDATA_HEADER_TRACING_DATA, 0);
    buffer_u32(record, (uint32_t)align_up(data.left, 8));
    write_record(sink, record);
    buffer_bytes(record, data.next, data.left);
    buffer_align(record, 8);
    sink_drain(sink, record);
}

void container_begin_pipe(struct sink *sink, const struct recording *recording,
                          struct warnings *warnings)
{
    struct buffer record = {.swap = recording->swap};
    buffer_u64(&record, PERFDATA_MAGIC);
    buffer_u64(&record, PERFDATA_PIPE_HEADER_SIZE);
    sink_drain(sink, &record);
    if (!recording->is_pipe_format) {
        ARRAY_FOR_EACH(event, &recording->events.list)
            write_event(sink, &record, event);
        write_features(sink, &record, recording, warnings);
        write_event_names(sink, &record, recording);
        write_tracing_data(sink, &record,
                           recording_feature(recording, PERFDATA_FEATURE_TRACING_DATA));
        container_pipe_build_ids(sink, recording_feature(recording, PERFDATA_FEATURE_BUILD_ID));
    }
    free(record.items);
}

void container_pipe_build_ids(struct sink *sink, struct cursor table)
{
    struct buffer record = {.swap = table.swap};
    for (struct record entry; record_frame(&table, &entry);) {
        if (entry.body.left > LARGEST_BODY)
            continue;
        record_begin(&record, PERFDATA_HEADER_BUILD_ID, entry.misc);
        buffer_bytes(&record, entry.body.next, entry.body.left);
        write_record(sink, &record);
    }
    free(record.items);
}
