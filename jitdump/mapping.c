#include "jitdump/mapping.h"

#include <sys/mman.h>
#include <unistd.h>

#include "jitdump/gzip.h"

static bool map_file(struct dump *dump, const struct input *input, struct error *error)
{
    if (input->size > SIZE_MAX / 2)
        return FAIL(error, dump->path, NO_OFFSET, "is too large to map; use a 64-bit jitdump");
    void *bytes = mmap(NULL, (size_t)input->size, PROT_READ, MAP_PRIVATE, input->fd, 0);
    if (bytes == MAP_FAILED)
        return FAIL_SYSTEM(error, dump->path, "map");
    dump->bytes = bytes;
    dump->size = input->size;
    return true;
}

bool dump_map(struct dump *dump, const struct input *input, struct error *error)
{
    if (!gzip_starts_at(input, 0))
        return map_file(dump, input, error);
    struct input expanded;
    if (!gzip_expand(input, dump->path, &expanded, &dump->warnings, error))
        return false;
    bool ok = map_file(dump, &expanded, error);
    input_close(&expanded);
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
    if (start < end && !dump->keeps_pages)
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
