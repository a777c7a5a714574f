#include "perfdata/growing.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include "perfdata/expand.h"

/* perf compresses one of its buffers at a time, and `record` asks for 16 MiB at most. */
#define MOST_PLAIN (64u << 20)

struct growing {
    int fd;
    uint64_t offset; /* of the next record in the file, or 0 until the header has been read */
    ZSTD_DStream *decoder;
    struct buffer plain;
    struct cursor unread; /* the end of `plain` */
    uint8_t bytes[PERFDATA_MAX_RECORD_SIZE];
};

struct growing *growing_open(const char *path)
{
    struct growing *growing = memory_zeroed(1, sizeof *growing);
    growing->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    growing->decoder = memory_require(ZSTD_createDStream());
    return growing;
}

void growing_close(struct growing *growing)
{
    if (growing->fd >= 0)
        close(growing->fd);
    ZSTD_freeDStream(growing->decoder);
    free(growing->plain.items);
    free(growing);
}

static bool read_record(struct growing *growing, struct record *record)
{
    struct perfdata_header header;
    if (!growing->offset && pread(growing->fd, &header, sizeof header, 0) == sizeof header)
        growing->offset = header.data.offset;
    ssize_t size =
        pread(growing->fd, growing->bytes, sizeof growing->bytes, (off_t)growing->offset);
    struct cursor bytes = cursor_over(growing->bytes, size > 0 ? (size_t)size : 0, false);
    if (!growing->offset || !record_frame(&bytes, record))
        return false;
    growing->offset += record->size;
    return true;
}

static void decompress(struct growing *growing, struct cursor payload)
{
    struct buffer *plain = &growing->plain;
    if (growing->unread.left)
        memmove(plain->items, growing->unread.next, growing->unread.left);
    plain->count = growing->unread.left;
    ZSTD_inBuffer in = {payload.next, payload.left, 0};
    size_t room = ZSTD_DStreamOutSize();
    for (bool more = true; more && plain->count < MOST_PLAIN;) {
        ZSTD_outBuffer out = {buffer_extend(plain, room), room, 0};
        more = !ZSTD_isError(ZSTD_decompressStream(growing->decoder, &out, &in)) &&
               (in.pos < in.size || out.pos == room);
        plain->count -= room - out.pos;
    }
    growing->unread = cursor_over(plain->items, plain->count, false);
}

bool growing_next(struct growing *growing, struct record *record)
{
    while (!record_frame(&growing->unread, record)) {
        if (growing->plain.count >= MOST_PLAIN || !read_record(growing, record))
            return false;
        if (record_is_compressed(record))
            decompress(growing, compressed_payload(record));
    }
    return true;
}
