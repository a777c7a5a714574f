#include "report/source/whole_file.h"

static uint64_t time_of_change(const struct stat *status)
{
    return status->st_mtim.tv_sec < 0 ? 0
                                      : (uint64_t)status->st_mtim.tv_sec * UINT64_C(1000000000) +
                                            (uint64_t)status->st_mtim.tv_nsec;
}

bool whole_file_read(struct whole_file *file, const char *path, size_t limit, struct error *error)
{
    *file = (struct whole_file){0};
    struct input input;
    if (!input_open(&input, path, INPUT_ANY_OWNER, error))
        return false;
    bool ok = input.size <= limit ||
              FAIL(error, path, NO_OFFSET, "is larger than the limit of %zu MiB", limit >> 20);
    char *text = ok ? memory_zeroed(input.size + 1, 1) : NULL;
    ok = ok && input_read(input.fd, path, 0, text, input.size, error);
    if (ok)
        *file = (struct whole_file){text, input.size, time_of_change(&input.status)};
    else
        free(text);
    input_close(&input);
    return ok;
}

uint64_t recording_end_time(const struct scan *scan)
{
    uint64_t end = recorded_wall_time(&scan->recording, scan->last_time);
    return end ? end : time_of_change(&scan->recording.files.items[0]);
}
