#include "record/ballast.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

size_t buffer_footprint(size_t size)
{
    return size + (size_t)sysconf(_SC_PAGESIZE);
}

static bool add_buffer(struct ballast *ballast, size_t length)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .disabled = 1,
                                   .exclude_kernel = 1};
    int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return false;
    void *memory = mmap(NULL, length, PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
    if (memory != MAP_FAILED)
        *ARRAY_PUSH(&ballast->mappings) = (struct iovec){memory, length};
    return memory != MAP_FAILED;
}

struct ballast ballast_take(void)
{
    struct ballast ballast = {0};
    struct rlimit own;
    getrlimit(RLIMIT_MEMLOCK, &own);
    /* The kernel then refuses just what does not fit beside the user's other processes. */
    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, own.rlim_max});
    size_t left = buffer_footprint(USUAL_BUFFER) * (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    for (size_t size = USUAL_BUFFER; left && size >= buffer_footprint(0); size /= 2)
        while (left >= buffer_footprint(size) && add_buffer(&ballast, buffer_footprint(size)))
            left -= buffer_footprint(size);
    setrlimit(RLIMIT_MEMLOCK, &own);
    return ballast;
}

void ballast_drop(struct ballast *ballast)
{
    ARRAY_FOR_EACH(mapping, &ballast->mappings)
        munmap(mapping->iov_base, mapping->iov_len);
    free(ballast->mappings.items);
    *ballast = (struct ballast){0};
}
