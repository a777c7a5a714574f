#include "jitdump/mapping.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/number.h"
#include "jitdump/record.h"
#include "jitdump/warning_kinds.h"

#define CHUNK (256u << 10)
#define GZIP_ONLY (16 + MAX_WBITS)
/* Real dumps shrink about tenfold, but for a tail of zeros. gzip can do 1032 to 1. */
#define FREE_EXPANSION (256u << 20)
#define MAX_EXPANSION_RATIO 200u

struct inflation {
    struct dump *dump;
    const struct input *input;
    z_stream stream;
    uint64_t read;
    uint64_t written;
    int spool;
    uint8_t in[CHUNK];
    uint8_t out[CHUNK];
};

static bool starts_gzip(int fd, uint64_t offset)
{
    uint8_t magic[2];
    return pread(fd, magic, 2, (off_t)offset) == 2 && magic[0] == 0x1f && magic[1] == 0x8b;
}

static bool refill(struct inflation *job, struct error *error)
{
    if (job->stream.avail_in)
        return true;
    size_t size = (size_t)min_u64(CHUNK, job->input->size - job->read);
    job->stream.next_in = job->in;
    job->stream.avail_in = (uInt)size;
    job->read += size;
    return input_read(job->input->fd, job->dump->path, job->read - size, job->in, size, error);
}

/* Zeros, which compress best, take no space. */
static bool spool_chunk(struct inflation *job, size_t size, struct error *error)
{
    job->written += size;
    uint64_t consumed = job->read - job->stream.avail_in;
    if (job->written > FREE_EXPANSION + consumed * MAX_EXPANSION_RATIO)
        return FAIL(error, job->dump->path, consumed,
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

static bool inflate_members(struct inflation *job, struct error *error)
{
    for (;;) {
        if (!refill(job, error))
            return false;
        job->stream.next_out = job->out;
        job->stream.avail_out = CHUNK;
        int result = inflate(&job->stream, Z_NO_FLUSH);
        uint64_t position = job->read - job->stream.avail_in;
        if (result == Z_MEM_ERROR)
            memory_require(NULL);
        if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
            return FAIL(error, job->dump->path, position,
                        "the gzip data is corrupt (%s); copy or compress the dump again",
                        job->stream.msg ? job->stream.msg : "no cause given");
        size_t size = CHUNK - job->stream.avail_out;
        /* The header's reader names what it is instead, and needs no more than this. */
        bool something_else = !job->written && !starts_as_dump(job->out, size);
        if (!spool_chunk(job, size, error))
            return false;
        if (result == Z_BUF_ERROR)
            warnings_add(&job->dump->warnings, &warning_cut_gzip, job->dump->path, position,
                         "the gzip data ends early, after %" PRIu64 " bytes of the dump",
                         job->written);
        if (something_else || result == Z_BUF_ERROR ||
            (result == Z_STREAM_END && !starts_gzip(job->input->fd, position)))
            return true;
        if (result == Z_STREAM_END)
            inflateReset(&job->stream);
    }
}

static bool map_file(struct dump *dump, int fd, uint64_t size, struct error *error)
{
    if (size > SIZE_MAX / 2)
        return FAIL(error, dump->path, NO_OFFSET, "is too large to map; use a 64-bit jitdump");
    void *bytes = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return FAIL_SYSTEM(error, dump->path, "map");
    dump->bytes = bytes;
    dump->size = size;
    return true;
}

static bool map_spool(struct inflation *job, struct error *error)
{
    if (!job->written)
        return FAIL(error, job->dump->path, NO_OFFSET,
                    "is empty once decompressed; copy or compress the dump again");
    if (ftruncate(job->spool, (off_t)job->written))
        return FAIL_SYSTEM(error, spool_directory(), "write a temporary file");
    return map_file(job->dump, job->spool, job->written, error);
}

bool dump_map(struct dump *dump, const struct input *input, struct error *error)
{
    if (!starts_gzip(input->fd, 0))
        return map_file(dump, input->fd, input->size, error);
    int spool = spool_create(error);
    if (spool < 0)
        return false;
    struct inflation *job = memory_zeroed(1, sizeof *job);
    job->dump = dump;
    job->input = input;
    job->spool = spool;
    if (inflateInit2(&job->stream, GZIP_ONLY) != Z_OK)
        memory_require(NULL);
    bool ok = inflate_members(job, error) && map_spool(job, error);
    inflateEnd(&job->stream);
    free(job);
    close(spool);
    return ok;
}

void dump_unmap(struct dump *dump)
{
    if (dump->bytes)
        munmap((void *)dump->bytes, (size_t)dump->size);
}

void dump_release_range(const struct dump *dump, uint64_t start, uint64_t end)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    start -= start % page;
    end -= end < dump->size ? end % page : 0;
    if (start < end)
        madvise((void *)(dump->bytes + start), (size_t)(end - start), MADV_DONTNEED);
}

void dump_release_pages(const struct dump *dump)
{
    dump_release_range(dump, 0, dump->size);
}

void dump_release_passed(const struct dump *dump, const struct dump_load *load)
{
    if (load > dump->loads.items && load[-1].offset / RELEASE_STEP != load->offset / RELEASE_STEP)
        dump_release_range(dump, load[-1].offset / RELEASE_STEP * RELEASE_STEP, load->offset);
}
