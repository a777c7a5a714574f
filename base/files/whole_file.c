#include "base/files/whole_file.h"

#include "base/number.h"

uint64_t file_modified(const struct stat *status)
{
    struct timespec time = status->st_mtim;
    return time.tv_sec < 0 ? 0 : (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

bool whole_file_read(struct whole_file *file, const char *path, unsigned flags, size_t limit,
                     struct error *error)
{
    *file = (struct whole_file){0};
    struct input input;
    if (!input_open(&input, path, flags, error))
        return false;
    bool ok = input.size <= limit ||
              FAIL(error, path, NO_OFFSET, "is larger than the limit of %zu MiB", limit >> 20);
    char *text = ok ? memory_zeroed(input.size + 1, 1) : NULL;
    ok = ok && input_read(input.fd, path, 0, text, input.size, error);
    if (ok)
        *file = (struct whole_file){text, input.size, file_modified(&input.status)};
    else
        free(text);
    input_close(&input);
    return ok;
}
