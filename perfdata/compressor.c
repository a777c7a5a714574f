#include "perfdata/compressor.h"

#include <zstd.h>

#include "perfdata/record.h"

#define FEATURE_VERSION 0u
#define METHOD_ZSTD 1u
#define LEVEL 1
/* Even if it does not shrink at all, this much fits one record. */
#define LARGEST_BATCH 60000u
#define SMALLEST_BATCH 4096u

struct compressor {
    ZSTD_CStream *encoder;
    struct sink *sink;
    uint32_t type;
    size_t batch_size;
    struct buffer batch;
    struct buffer record;
};

void compressor_describe(struct buffer *feature)
{
    const uint32_t ratio = 1;
    const uint32_t fields[] = {FEATURE_VERSION, METHOD_ZSTD, LEVEL, ratio, LARGEST_BATCH};
    for (size_t i = 0; i < LENGTH_OF(fields); i++)
        buffer_u32(feature, fields[i]);
}

/* perf expands each record into a buffer whose size the feature's last field gives. */
static size_t batch_size_for(const struct recording *recording)
{
    struct cursor feature = recording_feature(recording, PERFDATA_FEATURE_COMPRESSED);
    cursor_take(&feature, 4 * sizeof(uint32_t));
    uint32_t size = cursor_u32(&feature);
    return size < SMALLEST_BATCH || size > LARGEST_BATCH ? LARGEST_BATCH : size;
}

struct compressor *compressor_create(const struct recording *recording, struct sink *sink)
{
    struct compressor *compressor = memory_zeroed(1, sizeof *compressor);
    compressor->encoder = memory_require(ZSTD_createCStream());
    ZSTD_CCtx_setParameter(compressor->encoder, ZSTD_c_compressionLevel, LEVEL);
    compressor->sink = sink;
    compressor->type = recording->compressed_type;
    compressor->batch_size = batch_size_for(recording);
    compressor->record.swap = recording->swap;
    return compressor;
}

void compressor_flush(struct compressor *compressor)
{
    struct buffer *record = &compressor->record;
    if (!compressor->batch.count)
        return;
    size_t start = record_begin(record, compressor->type, 0);
    size_t size_field = record->count;
    if (compressor->type == PERFDATA_COMPRESSED2)
        buffer_u64(record, 0);
    size_t room = ZSTD_compressBound(LARGEST_BATCH) + 64;
    ZSTD_inBuffer in = {compressor->batch.items, compressor->batch.count, 0};
    ZSTD_outBuffer out = {buffer_extend(record, room), room, 0};
    /* With this much room, only a failed allocation can stop it. */
    if (ZSTD_compressStream2(compressor->encoder, &out, &in, ZSTD_e_flush))
        memory_require(NULL);
    record->count -= room - out.pos;
    if (compressor->type == PERFDATA_COMPRESSED2) {
        buffer_patch(record, size_field, out.pos, sizeof(uint64_t));
        buffer_align(record, 8);
    }
    record_end(record, start);
    sink_drain(compressor->sink, record);
    compressor->batch.count = 0;
}

void compressor_write(struct compressor *compressor, const uint8_t *records, size_t size)
{
    if (compressor->batch.count + size > compressor->batch_size)
        compressor_flush(compressor);
    for (; size > compressor->batch_size; size -= compressor->batch_size) {
        buffer_bytes(&compressor->batch, records, compressor->batch_size);
        compressor_flush(compressor);
        records += compressor->batch_size;
    }
    buffer_bytes(&compressor->batch, records, size);
}

void compressor_destroy(struct compressor *compressor)
{
    if (!compressor)
        return;
    ZSTD_freeCStream(compressor->encoder);
    free(compressor->batch.items);
    free(compressor->record.items);
    free(compressor);
}
