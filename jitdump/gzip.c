#include "jitdump/gzip.h"

#include <inttypes.h>
#include <unistd.h>
#include <zlib.h>

#include "base/cursor.h"
#include "base/files/file.h"
#include "base/number.h"
#include "base/progress.h"
#include "jitdump/layout.h"
#include "jitdump/warning_kinds.h"

#define CHUNK (256u << 10)
#define GZIP_ONLY (16 + MAX_WBITS)
/* Real dumps shrink about tenfold, but for a tail of zeros. gzip can do 1032 to 1. */
#define FREE_EXPANSION (256u << 20)
#define MAX_EXPANSION_RATIO 200u

struct inflation {
    const struct input *input;
    const char *path;
    struct warnings *warnings;
    z_stream stream;
    uint64_t read;
    uint64_t written;
    int spool;
    uint8_t in[CHUNK];
    uint8_t out[CHUNK];
};

bool gzip_starts_at(const struct input *input, uint64_t offset)
{
    uint8_t magic[2];
    return pread(input->fd, magic, 2, (off_t)offset) == 2 && magic[0] == 0x1f && magic[1] == 0x8b;
}

static uint64_t consumed(const struct inflation *job)
{
    return job->read - job->stream.avail_in;
}

static bool refill(struct inflation *job, struct error *error)
{
    if (job->stream.avail_in)
        return true;
    size_t size = (size_t)min_u64(CHUNK, job->input->size - job->read);
    job->stream.next_in = job->in;
    job->stream.avail_in = (uInt)size;
    job->read += size;
    progress_aside("decompressing a dump", job->read, job->input->size);
    return input_read(job->input->fd, job->path, job->read - size, job->in, size, error);
}

/* Zeros, which compress best, take no space. */
static bool spool_chunk(struct inflation *job, size_t size, struct error *error)
{
    job->written += size;
    if (job->written > FREE_EXPANSION + consumed(job) * MAX_EXPANSION_RATIO)
        return FAIL(error, job->path, consumed(job),
                    "expands past the limit of %u MiB plus %u times its size; if you trust it, "
                    "decompress it with gunzip",
                    FREE_EXPANSION >> 20, MAX_EXPANSION_RATIO);
    bool zeros = size == CHUNK && bytes_are_zero(job->out, size);
    bool ok = zeros ? lseek(job->spool, (off_t)size, SEEK_CUR) >= 0
                    : file_write(job->spool, job->out, size);
    return ok || FAIL_SYSTEM(error, spool_directory(), "write a temporary file");
}

static bool starts_as_dump(const uint8_t *bytes, size_t size)
{
    struct cursor cursor = cursor_over(bytes, size, false);
    uint32_t magic = cursor_u32(&cursor);
    return cursor.overrun || magic == JITDUMP_MAGIC || magic == __builtin_bswap32(JITDUMP_MAGIC);
}

/* gunzip, too, takes zeros after a member for padding. */
static bool skip_padding(struct inflation *job, struct error *error)
{
    z_stream *stream = &job->stream;
    while (consumed(job) < job->input->size) {
        if (!refill(job, error))
            return false;
        if (*stream->next_in)
            break;
        uInt zeros = bytes_are_zero(stream->next_in, stream->avail_in) ? stream->avail_in : 0;
        while (zeros < stream->avail_in && !stream->next_in[zeros])
            zeros++;
        stream->next_in += zeros;
        stream->avail_in -= zeros;
    }
    return true;
}

static bool begin_next_member(struct inflation *job)
{
    uint64_t left = job->input->size - consumed(job);
    if (!left)
        return false;
    if (gzip_starts_at(job->input, consumed(job)))
        return inflateReset(&job->stream) == Z_OK;
    warnings_add(job->warnings, &warning_cut_gzip, job->path, consumed(job),
                 "the gzip data ends %" PRIu64 " bytes before the file does", left);
    return false;
}

static bool inflate_members(struct inflation *job, struct error *error)
{
    for (;;) {
        if (!refill(job, error))
            return false;
        job->stream.next_out = job->out;
        job->stream.avail_out = CHUNK;
        int result = inflate(&job->stream, Z_NO_FLUSH);
        if (result == Z_MEM_ERROR)
            memory_require(NULL);
        if (result == Z_BUF_ERROR) {
            warnings_add(job->warnings, &warning_cut_gzip, job->path, consumed(job),
                         "the gzip data ends early, after %" PRIu64 " bytes of the dump",
                         job->written);
            return true;
        }
        if (result != Z_OK && result != Z_STREAM_END)
            return FAIL(error, job->path, consumed(job),
                        "the gzip data is corrupt (%s); copy or compress the dump again",
                        job->stream.msg ? job->stream.msg : "no cause given");
        size_t size = CHUNK - job->stream.avail_out;
        /* The header's reader names what it is instead, and needs no more than this. */
        if (!job->written && !starts_as_dump(job->out, size))
            return spool_chunk(job, size, error);
        if (!spool_chunk(job, size, error) || (result == Z_STREAM_END && !skip_padding(job, error)))
            return false;
        if (result == Z_STREAM_END && !begin_next_member(job))
            return true;
    }
}

/* Zeros at the end have only been stepped over. */
static bool finish_spool(const struct inflation *job, struct error *error)
{
    if (!job->written)
        return FAIL(error, job->path, NO_OFFSET,
                    "is empty once decompressed; copy or compress the dump again");
    return ftruncate(job->spool, (off_t)job->written) == 0 ||
           FAIL_SYSTEM(error, spool_directory(), "write a temporary file");
}

bool gzip_expand(const struct input *input, const char *path, struct input *expanded,
                 struct warnings *warnings, struct error *error)
{
    int spool = spool_create(error);
    if (spool < 0)
        return false;
    struct inflation *job = memory_zeroed(1, sizeof *job);
    job->input = input;
    job->path = path;
    job->warnings = warnings;
    job->spool = spool;
    if (inflateInit2(&job->stream, GZIP_ONLY) != Z_OK)
        memory_require(NULL);
    bool ok = inflate_members(job, error) && finish_spool(job, error);
    *expanded = (struct input){.fd = spool, .size = job->written};
    inflateEnd(&job->stream);
    free(job);
    if (!ok)
        input_close(expanded);
    return ok;
}
