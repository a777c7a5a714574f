#include "perfdata/survey.h"

#include "base/progress.h"
#include "perfdata/expand.h"
#include "perfdata/warning_kinds.h"

#define SLICE_SIZE (2u << 20)
#define NOT_YET UINT64_MAX
/* A position past every real one, to which a size can still be added. */
#define UNPLACED (UINT64_MAX / 2)

struct survey {
    struct recording *recording;
    record_visitor *visit;
    void *context;
    struct warnings *warnings;
    struct error *error;
};

static const char *take_attr(struct recording *recording, struct cursor body)
{
    struct cursor fields = body;
    cursor_u32(&fields);
    uint32_t size = cursor_u32(&fields);
    struct cursor attr = cursor_slice(&body, size ? size : PERFDATA_ATTR_MIN_SIZE, 1);
    if (attr.left < PERFDATA_ATTR_MIN_SIZE)
        return "an event's attributes do not fit their record";
    /* In a file it adds no event, but must be sound: the output may be a pipe. */
    if (recording->is_pipe_format)
        events_add(&recording->events, attr, body);
    return NULL;
}

static const char *take_tool_record(struct recording *recording, const struct record *record)
{
    struct cursor body = record->body;
    if (record->type == PERFDATA_AUXTRACE)
        *ARRAY_PUSH(&recording->trace_positions) = record->position;
    if (record->type == PERFDATA_HEADER_ATTR)
        return take_attr(recording, body);
    if (record->type == PERFDATA_HEADER_FEATURE && recording->is_pipe_format) {
        uint64_t number = cursor_u64(&body);
        if (number < PERFDATA_FEATURE_COUNT)
            buffer_bytes(recording_reset_feature(recording, (size_t)number), body.next, body.left);
    }
    return NULL;
}

static const char *take_record(struct survey *survey, const struct record *record)
{
    struct recording *recording = survey->recording;
    if (record->position - *ARRAY_LAST(&recording->slices) >= SLICE_SIZE)
        *ARRAY_PUSH(&recording->slices) = record->position;
    if (record->type >= PERFDATA_FIRST_TOOL_RECORD) {
        const char *fault = take_tool_record(recording, record);
        if (fault || !recording->events.list.count)
            return fault;
    } else if (!recording->events.list.count) {
        return "a record comes before the description of any event";
    } else if (recording->first_kernel_record == NOT_YET) {
        recording->first_kernel_record = record->position;
    }
    return survey->visit(survey->context, record);
}

static void note_lost_tail(struct survey *survey, const struct recording_part *part,
                           uint64_t offset, const char *cause)
{
    survey->recording->lost_tail = true;
    warnings_add(survey->warnings, &warning_unfinished_recording, part->name, offset, "%s", cause);
}

/* Only the header of a closed file promises that the data is whole. */
static bool end_part(struct survey *survey, size_t index, struct walk *walk)
{
    struct recording *recording = survey->recording;
    struct recording_part *part = &recording->parts.items[index];
    if (walk->damage && !recording->is_closed) {
        part->size = walk->position - part->position;
        note_lost_tail(survey, part, part->offset + part->size, walk->damage);
        walk->damage = NULL;
    }
    return walk_end(walk);
}

/* Ends the part at `first`, and puts the rest of it, decompressed, next in line. */
static bool split_off_compressed(struct survey *survey, size_t index, struct walk *walk,
                                 const struct record *first)
{
    struct recording *recording = survey->recording;
    struct recording_part expanded;
    bool cut = false;
    if (!expand_records(walk, first, &expanded, &cut)) {
        walk->damage = NULL;
        walk_end(walk);
        return false;
    }
    bool ok = end_part(survey, index, walk);
    recording->compressed_type = first->type;
    ARRAY_RESERVE(&recording->parts, 1);
    struct recording_part *part = &recording->parts.items[index];
    if (cut)
        note_lost_tail(survey, part, NO_OFFSET, "the last compressed record is cut short");
    part->size = first->position - part->position;
    expanded.name = string_copy(part->name);
    expanded.position = UNPLACED;
    memmove(part + 2, part + 1, (recording->parts.count++ - index - 1) * sizeof *part);
    part[1] = expanded;
    return ok;
}

static bool survey_part(struct survey *survey, size_t index)
{
    struct recording *recording = survey->recording;
    const struct recording_part *part = &recording->parts.items[index];
    struct walk walk =
        walk_begin(recording, part->position, part->position + part->size, survey->error);
    progress_begin("reading the recording", part->size);
    for (struct record record; walk_next(&walk, &record);) {
        if (record_is_compressed(&record))
            return split_off_compressed(survey, index, &walk, &record);
        const char *fault = take_record(survey, &record);
        if (fault) {
            walk_end(&walk);
            recording_describe(recording, record.position, fault, survey->error);
            return false;
        }
    }
    return end_part(survey, index, &walk);
}

bool recording_survey(struct recording *recording, record_visitor *visit, void *context,
                      struct warnings *warnings, struct error *error)
{
    struct survey survey = {recording, visit, context, warnings, error};
    *ARRAY_PUSH(&recording->slices) = 0;
    recording->first_kernel_record = NOT_YET;
    /* A part has no place in the stream until those before it have been decompressed. */
    ARRAY_FOR_EACH(part, &recording->parts)
        part->position = UNPLACED;
    for (size_t index = 0; index < recording->parts.count; index++) {
        recording->parts.items[index].position = recording->end;
        if (!survey_part(&survey, index))
            return false;
        recording->end += recording->parts.items[index].size;
    }
    *ARRAY_PUSH(&recording->slices) = recording->end;
    recording->first_kernel_record = min_u64(recording->first_kernel_record, recording->end);
    if (!recording->events.list.count)
        return FAIL(error, recording->name, recording->data_offset + recording->end,
                    "the recording is cut short before it describes any event; record again");
    events_apply_groups(&recording->events,
                        recording_feature(recording, PERFDATA_FEATURE_GROUP_DESC));
    if (!recording->is_closed && !recording->is_pipe_format && !recording->lost_tail)
        note_lost_tail(&survey, recording->parts.items, NO_OFFSET, "its writer never closed it");
    return true;
}
