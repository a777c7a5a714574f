/* The perf map as a file, on Linux and macOS. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libjitwriter/unix.h"

/* /tmp is everyone's, so the name may be a trap, or be left from an earlier process. */
static int claim_perf_map(int descriptor, struct stat *status)
{
    if (fstat(descriptor, status) != 0)
        return -errno;
    if (!S_ISREG(status->st_mode) || status->st_uid != geteuid() || status->st_nlink != 1)
        return -EEXIST;
    bool stale = status->st_size > 0 && status->st_mtime + 1 < jitw_process_start();
    return stale && ftruncate(descriptor, 0) != 0 ? -errno : 0;
}

int jitw_perf_map_open(struct jitw_file *map)
{
    char path[40];
    snprintf(path, sizeof path, "/tmp/perf-%u.map", (unsigned)jitw_process_id());
    int descriptor = jitw_above_standard_streams(
        open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600));
    if (descriptor < 0)
        return descriptor;
    struct stat status;
    int error = claim_perf_map(descriptor, &status);
    if (error) {
        close(descriptor);
        return error;
    }
    *map = JITW_NO_FILE;
    map->handle = descriptor;
    map->device = (uint64_t)status.st_dev;
    map->inode = status.st_ino;
    return 0;
}

int jitw_perf_map_append(struct jitw_file *map, const void *line, size_t size)
{
    int error = jitw_holds_file(map->handle, map) ? 0 : jitw_perf_map_open(map);
    if (error)
        return error;
    off_t end = lseek((int)map->handle, 0, SEEK_END);
    if (end < 0)
        return -errno;
    if ((uint64_t)end + size > jitw_file_size_limit())
        return -EFBIG;
    ssize_t written;
    do
        written = write((int)map->handle, line, size);
    while (written < 0 && errno == EINTR);
    if (written < 0)
        return -errno;
    return (size_t)written == size ? 0 : -ENOSPC;
}
