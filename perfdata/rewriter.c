#include "perfdata/rewriter.h"

#include "base/progress.h"
#include "perfdata/container.h"
#include "perfdata/walk.h"

#define TRACE_RECORD_SIZE 48u

static void adapt_features(struct recording *recording, const struct buffer *build_ids)
{
    struct buffer **features = recording->features;
    recording_drop_feature(recording, PERFDATA_FEATURE_DIR_FORMAT);
    if (recording->compressed_type && !features[PERFDATA_FEATURE_COMPRESSED])
        compressor_describe(recording_reset_feature(recording, PERFDATA_FEATURE_COMPRESSED));
    if (build_ids->count && !features[PERFDATA_FEATURE_BUILD_ID])
        recording_reset_feature(recording, PERFDATA_FEATURE_BUILD_ID);
    if (build_ids->count)
        buffer_bytes(features[PERFDATA_FEATURE_BUILD_ID], build_ids->items, build_ids->count);
    /* In the other byte order, perf ignores the features unless a host name is among them. */
    if (features[PERFDATA_FEATURE_COMPRESSED] && !features[PERFDATA_FEATURE_HOSTNAME] &&
        !recording->is_pipe_format) {
        struct buffer *name = recording_reset_feature(recording, PERFDATA_FEATURE_HOSTNAME);
        buffer_u32(name, sizeof(uint32_t));
        buffer_zeros(name, sizeof(uint32_t));
    }
}

void rewriter_begin(struct rewriter *rewriter, struct recording *recording,
                    const struct output *output, const struct buffer *build_ids,
                    struct warnings *warnings, struct error *error)
{
    *rewriter = (struct rewriter){
        .recording = recording,
        .sink = {.fd = output->fd,
                 .is_stream = output->stream,
                 .name = output->name,
                 .error = error},
        .is_pipe_format = recording->is_pipe_format || output->stream,
        .trace_index = {.swap = recording->swap},
    };
    progress_begin("writing the recording", recording->end);
    adapt_features(recording, build_ids);
    if (rewriter->is_pipe_format)
        container_begin_pipe(&rewriter->sink, recording, warnings);
    else
        container_begin_file(&rewriter->sink, recording, &rewriter->header);
    if (recording->is_pipe_format) {
        rewriter_copy_until(rewriter, recording->first_kernel_record);
        container_pipe_build_ids(&rewriter->sink,
                                 cursor_over(build_ids->items, build_ids->count, recording->swap));
    }
    if (recording->compressed_type)
        rewriter->compressor = compressor_create(recording, &rewriter->sink);
}

/* Notes where each hardware-trace record lands, for the index of them. */
static void copy_verbatim(struct rewriter *rewriter, uint64_t from, uint64_t to)
{
    const struct recording *recording = rewriter->recording;
    for (; rewriter->traces_passed < recording->trace_positions.count; rewriter->traces_passed++) {
        uint64_t trace = recording->trace_positions.items[rewriter->traces_passed];
        if (trace >= to)
            break;
        buffer_u64(&rewriter->trace_index, rewriter->sink.size + (trace - from));
        buffer_u64(&rewriter->trace_index, TRACE_RECORD_SIZE);
    }
    sink_copy(&rewriter->sink, recording, from, to);
}

static void copy_compressing(struct rewriter *rewriter, uint64_t from, uint64_t to)
{
    struct walk walk = walk_begin(rewriter->recording, from, to, rewriter->sink.error);
    for (struct record record; !rewriter->sink.failed && walk_next(&walk, &record);) {
        if (record.type < PERFDATA_FIRST_TOOL_RECORD) {
            compressor_write(rewriter->compressor, record.bytes, record.size);
            continue;
        }
        compressor_flush(rewriter->compressor);
        copy_verbatim(rewriter, record.position, walk.position);
    }
    rewriter->sink.failed |= !walk_end(&walk);
}

void rewriter_copy_until(struct rewriter *rewriter, uint64_t position)
{
    if (position <= rewriter->position)
        return;
    if (rewriter->compressor)
        copy_compressing(rewriter, rewriter->position, position);
    else
        copy_verbatim(rewriter, rewriter->position, position);
    rewriter->position = position;
}

void rewriter_skip(struct rewriter *rewriter, uint64_t size)
{
    rewriter->position += size;
}

void rewriter_insert(struct rewriter *rewriter, struct buffer *records)
{
    if (rewriter->compressor)
        compressor_write(rewriter->compressor, records->items, records->count);
    else
        sink_write(&rewriter->sink, records->items, records->count);
    records->count = 0;
}

bool rewriter_finish(struct rewriter *rewriter)
{
    struct recording *recording = rewriter->recording;
    rewriter_copy_until(rewriter, recording->end);
    if (rewriter->compressor)
        compressor_flush(rewriter->compressor);
    compressor_destroy(rewriter->compressor);
    if (rewriter->traces_passed) {
        struct buffer *index = recording_reset_feature(recording, PERFDATA_FEATURE_AUXTRACE);
        buffer_u64(index, rewriter->traces_passed);
        buffer_bytes(index, rewriter->trace_index.items, rewriter->trace_index.count);
    }
    free(rewriter->trace_index.items);
    if (rewriter->is_pipe_format)
        return sink_finish(&rewriter->sink);
    return container_end_file(&rewriter->sink, recording, &rewriter->header);
}
