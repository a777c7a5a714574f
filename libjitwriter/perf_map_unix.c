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
    int descriptor =
        open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return -errno;
    struct stat status;
    int error = claim_perf_map(descriptor, &status);
    if (error) {
        close(descriptor);
        return error;
    }
    struct jitw_file opened = JITW_NO_FILE;
    opened.device = (uint64_t)status.st_dev;
    opened.inode = status.st_ino;
    opened.handle = jitw_keep_descriptor(descriptor, &opened);
    if (opened.handle < 0)
        return (int)opened.handle;
    *map = opened;
    return 0;
}

int jitw_perf_map_append(struct jitw_file *map, const void *line, size_t size)
{
    int error = jitw_holds_file(map->handle, map) ? 0 : jitw_perf_map_open(map);
    if (error)
        return error;
    struct stat status;
    if (fstat((int)map->handle, &status) != 0)
        return -errno;
    if ((uint64_t)status.st_size + size > jitw_file_size_limit())
        return -EFBIG;
    /* With O_APPEND, Linux ignores the offset, so another library's newer line is safe. */
    return jitw_file_write(map, (uint64_t)status.st_size, &(struct jitw_span){line, size}, 1);
}
