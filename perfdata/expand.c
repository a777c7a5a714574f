#include "perfdata/expand.h"

#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/files/file.h"
#include "perfdata/sample.h"
#include "perfdata/sink.h"

#define CHUNK_SIZE (256u << 10)
/*
 * Copies of a stack that does not change shrink almost 8000-fold, and nothing else that perf writes
 * comes near that. So a large sample counts only in part.
 */
#define FREE_EXPANSION (16u << 20)
#define MAX_EXPANSION_RATIO 1024u
#define COUNTED_SAMPLE_SIZE (8u << 10)

/* The payloads of one file are one zstd stream, and a record may straddle two of them. */
struct expansion {
    struct walk *walk;
    ZSTD_DStream *decoder;
    struct buffer plain; /* between calls, the start of a record */
    struct buffer trimmed;
    struct sink sink;
    uint64_t allowed; /* given the compressed records so far */
    uint64_t counted;
};

static bool refuse(const struct expansion *expansion, const struct record *record,
                   const char *cause)
{
    recording_describe(expansion->walk->recording, record->position, cause, expansion->walk->error);
    return false;
}

static bool write_whole_records(struct expansion *expansion, const struct record *outer)
{
    struct buffer *plain = &expansion->plain;
    struct cursor rest = cursor_over(plain->items, plain->count, outer->body.swap);
    struct record inner;
    while (record_frame(&rest, &inner)) {
        if (record_is_compressed(&inner) || inner.type == PERFDATA_AUXTRACE ||
            inner.type == PERFDATA_HEADER_TRACING_DATA)
            return refuse(expansion, outer, "a compressed record holds one that cannot be there");
        expansion->counted +=
            inner.type == PERFDATA_SAMPLE ? min_u64(inner.size, COUNTED_SAMPLE_SIZE) : inner.size;
        sample_append_trimmed(expansion->walk->recording, &inner, &expansion->trimmed);
    }
    if (expansion->counted > expansion->allowed)
        return FAIL(expansion->walk->error, expansion->walk->recording->name, NO_OFFSET,
                    "expands past the limit of %u MiB plus %u times its size; record without -z",
                    FREE_EXPANSION >> 20, MAX_EXPANSION_RATIO);
    if (rest.left >= sizeof(struct perfdata_record_header) && inner.size <= rest.left)
        return refuse(expansion, outer, "a compressed record holds a damaged one");
    sink_drain(&expansion->sink, &expansion->trimmed);
    memmove(plain->items, rest.next, rest.left);
    plain->count = rest.left;
    return !expansion->sink.failed;
}

static bool decompress(struct expansion *expansion, const struct record *record)
{
    struct cursor payload = compressed_payload(record);
    if (payload.overrun)
        return refuse(expansion, record, "a compressed record is smaller than its contents");
    expansion->allowed += (uint64_t)record->size * MAX_EXPANSION_RATIO;
    ZSTD_inBuffer in = {payload.next, payload.left, 0};
    for (bool more = in.size; more;) {
        ZSTD_outBuffer out = {buffer_extend(&expansion->plain, CHUNK_SIZE), CHUNK_SIZE, 0};
        size_t result = ZSTD_decompressStream(expansion->decoder, &out, &in);
        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
            memory_require(NULL);
        if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
            return refuse(expansion, record, "its zstd window is past the limit of 128 MiB");
        if (ZSTD_isError(result))
            return refuse(expansion, record, "zstd cannot decompress this record");
        expansion->plain.count -= out.size - out.pos;
        if (!write_whole_records(expansion, record))
            return false;
        more = in.pos < in.size || out.pos == out.size;
    }
    return true;
}

static bool expand_one(struct expansion *expansion, const struct record *record)
{
    if (record_is_compressed(record))
        return decompress(expansion, record);
    uint64_t end = record->position + record->size;
    sink_write(&expansion->sink, record->bytes, record->size);
    sink_copy(&expansion->sink, expansion->walk->recording, end, end + record->payload_size);
    return !expansion->sink.failed;
}

bool expand_records(struct walk *walk, const struct record *first, struct recording_part *expanded,
                    bool *last_record_is_cut)
{
    int fd = spool_create(walk->error);
    if (fd < 0)
        return false;
    struct expansion expansion = {
        .walk = walk,
        .allowed = FREE_EXPANSION,
        .decoder = memory_require(ZSTD_createDStream()),
        .sink = {.fd = fd, .name = spool_directory(), .error = walk->error},
    };
    bool ok = expand_one(&expansion, first);
    for (struct record record; ok && walk_next(walk, &record);)
        ok = expand_one(&expansion, &record);
    ok = sink_finish(&expansion.sink) && ok && !walk->failed;
    *last_record_is_cut = expansion.plain.count;
    *expanded = (struct recording_part){.fd = fd, .expanded = true, .size = expansion.sink.size};
    if (!ok)
        close(fd);
    ZSTD_freeDStream(expansion.decoder);
    free(expansion.plain.items);
    free(expansion.trimmed.items);
    return ok;
}
