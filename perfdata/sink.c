/*
 * Reading into a small buffer and writing it at an aligned offset measures faster than
 * copy_file_range(), whose writes insertions would misalign, and lets threads share the work.
 */
#include "perfdata/sink.h"

#include <fcntl.h>

#include "base/files/file.h"
#include "base/progress.h"
#include "base/search.h"

#define CHUNK_SIZE (256u << 10)
#define BATCH_SIZE (32u << 20)
#define MOST_NEW_BYTES (2u << 20)

static bool gather(const struct sink *sink, uint64_t from, uint64_t to, uint8_t *out,
                   struct error *error)
{
    const uint64_t *starts = sink->piece_starts.items;
    size_t count = sink->piece_starts.count;
    for (size_t i = count_up_to(starts, count, from) - 1; from < to; i++) {
        const struct sink_piece *piece = &sink->pieces.items[i];
        uint64_t offset = piece->offset + (from - starts[i]);
        size_t size = (size_t)(min_u64(to, i + 1 < count ? starts[i + 1] : to) - from);
        if (!piece->part)
            memcpy(out, sink->new_bytes.items + offset, size);
        else if (!input_read(piece->part->fd, piece->part->name, offset, out, size, error))
            return false;
        out += size;
        from += size;
    }
    return true;
}

static bool write_chunk(void *context, size_t worker, size_t chunk, struct error *error)
{
    struct sink *sink = context;
    uint64_t start = (sink->written / CHUNK_SIZE + chunk) * CHUNK_SIZE;
    uint64_t from = max_u64(start, sink->written);
    size_t size = (size_t)(min_u64(start + CHUNK_SIZE, sink->size) - from);
    if (!sink->chunks[worker])
        sink->chunks[worker] = memory_resize(NULL, CHUNK_SIZE, 1);
    uint8_t *bytes = sink->chunks[worker];
    if (!gather(sink, from, from + size, bytes, error))
        return false;
    progress_advance(size);
    return (sink->is_stream ? file_write(sink->fd, bytes, size)
                            : file_write_at(sink->fd, bytes, size, from)) ||
           FAIL_SYSTEM(error, sink->name, "write");
}

static void write_batch(struct sink *sink)
{
    size_t chunks =
        (size_t)(align_up(sink->size, CHUNK_SIZE) / CHUNK_SIZE - sink->written / CHUNK_SIZE);
    if (sink->is_stream) {
        for (size_t chunk = 0; chunk < chunks && !sink->failed; chunk++)
            sink->failed = !write_chunk(sink, 0, chunk, sink->error);
    } else if (!sink->failed) {
        /* Only for speed: whatever makes this fail will fail the writes too, or does not matter. */
        fallocate(sink->fd, 0, (off_t)sink->written, (off_t)(sink->size - sink->written));
        sink->failed = !parallel_run(write_chunk, sink, chunks, sink->error);
    }
    sink->written = sink->size;
    sink->pieces.count = sink->piece_starts.count = sink->new_bytes.count = 0;
}

static void add_piece(struct sink *sink, struct sink_piece piece, uint64_t size)
{
    const struct sink_piece *last = sink->pieces.count ? ARRAY_LAST(&sink->pieces) : NULL;
    if (!last || last->part != piece.part ||
        last->offset + (sink->size - *ARRAY_LAST(&sink->piece_starts)) != piece.offset) {
        *ARRAY_PUSH(&sink->pieces) = piece;
        *ARRAY_PUSH(&sink->piece_starts) = sink->size;
    }
    sink->size += size;
    if (sink->size - sink->written >= BATCH_SIZE || sink->new_bytes.count >= MOST_NEW_BYTES)
        write_batch(sink);
}

void sink_write(struct sink *sink, const void *bytes, size_t size)
{
    struct sink_piece piece = {NULL, sink->new_bytes.count};
    buffer_bytes(&sink->new_bytes, bytes, size);
    if (size)
        add_piece(sink, piece, size);
}

void sink_drain(struct sink *sink, struct buffer *buffer)
{
    sink_write(sink, buffer->items, buffer->count);
    buffer->count = 0;
}

void sink_copy(struct sink *sink, const struct recording *recording, uint64_t from, uint64_t to)
{
    for (size_t i = recording_part_at(recording, from);
         i < recording->parts.count && recording->parts.items[i].position < to; i++) {
        const struct recording_part *part = &recording->parts.items[i];
        uint64_t start = max_u64(from, part->position);
        uint64_t end = min_u64(to, part->position + part->size);
        if (start < end)
            add_piece(sink, (struct sink_piece){part, part->offset + (start - part->position)},
                      end - start);
    }
}

bool sink_finish(struct sink *sink)
{
    if (sink->size > sink->written)
        write_batch(sink);
    for (size_t i = 0; i < PARALLEL_MAX_WORKERS; i++)
        free(sink->chunks[i]);
    free(sink->pieces.items);
    free(sink->piece_starts.items);
    free(sink->new_bytes.items);
    return !sink->failed;
}
