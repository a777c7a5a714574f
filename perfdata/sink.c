#include "perfdata/sink.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/progress.h"

#define PENDING_SIZE (256u << 10)
/* Below this, a copy in the kernel costs more than it saves. */
#define LARGE_COPY (32u << 10)
/* Keeps Ctrl-C and the progress display prompt. */
#define LARGEST_COPY (64u << 20)

static void flush(struct sink *sink)
{
    if (!sink->failed && !file_write(sink->fd, sink->pending.items, sink->pending.count)) {
        error_describe_system(sink->error, sink->name, "write");
        sink->failed = true;
    }
    sink->pending.count = 0;
}

void sink_write(struct sink *sink, const void *bytes, size_t size)
{
    buffer_bytes(&sink->pending, bytes, size);
    sink->size += size;
    if (sink->pending.count >= PENDING_SIZE)
        flush(sink);
}

void sink_drain(struct sink *sink, struct buffer *buffer)
{
    sink_write(sink, buffer->items, buffer->count);
    buffer->count = 0;
}

/* Any trouble sends us the slow way, which either works or can tell which file is at fault. */
static size_t copy_in_kernel(struct sink *sink, int fd, uint64_t offset, uint64_t size)
{
    flush(sink);
    off_t from = (off_t)offset;
    ssize_t copied =
        copy_file_range(fd, &from, sink->fd, NULL, (size_t)min_u64(size, LARGEST_COPY), 0);
    sink->kernel_cannot_copy = copied == 0 || (copied < 0 && errno != EINTR);
    return copied > 0 ? (size_t)copied : 0;
}

static size_t copy_through_memory(struct sink *sink, const struct recording_part *part,
                                  uint64_t offset, uint64_t size)
{
    size_t amount = (size_t)min_u64(size, PENDING_SIZE);
    sink->failed = !input_read(part->fd, part->name, offset, buffer_extend(&sink->pending, amount),
                               amount, sink->error);
    if (sink->pending.count >= PENDING_SIZE)
        flush(sink);
    return amount;
}

void sink_copy(struct sink *sink, const struct recording *recording, uint64_t from, uint64_t to)
{
    ARRAY_FOR_EACH(part, &recording->parts) {
        uint64_t end = min_u64(to, part->position + part->size);
        for (uint64_t at = max_u64(from, part->position); at < end && !sink->failed;) {
            uint64_t offset = part->offset + (at - part->position);
            size_t copied = end - at >= LARGE_COPY && !sink->kernel_cannot_copy
                                ? copy_in_kernel(sink, part->fd, offset, end - at)
                                : copy_through_memory(sink, part, offset, end - at);
            at += copied;
            sink->size += copied;
            progress_advance(copied);
        }
    }
}

bool sink_finish(struct sink *sink)
{
    flush(sink);
    free(sink->pending.items);
    sink->pending = (struct buffer){0};
    return !sink->failed;
}
