#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libjitsampler/system.h"

struct jsmp_file {
    int fd;
    bool shared;
    dev_t device;
    ino_t inode;
};

/* A host that has closed 0, 1 or 2 may still print to it. */
static int above_standard_streams(int fd)
{
    if (fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved < 0)
        moved = -errno;
    close(fd);
    return moved;
}

/* A file or link at the path is replaced, never written through. */
static int open_path(const char *path, bool shared)
{
    struct stat status;
    if (lstat(path, &status) == 0) {
        if (!S_ISREG(status.st_mode) && (shared || !S_ISLNK(status.st_mode)))
            return -EINVAL;
        if (!shared && unlink(path) != 0)
            return -errno;
    }
    int flags = O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | (shared ? 0 : O_EXCL);
    int fd = open(path, flags, 0600);
    return fd < 0 ? -errno : above_standard_streams(fd);
}

int jsmp_file_open(struct jsmp_file **file, const char *path, bool shared)
{
    int fd = open_path(path, shared);
    if (fd < 0)
        return fd;
    struct stat status;
    int result = 0;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        result = -EINVAL;
    else if (shared && status.st_uid != geteuid() && status.st_uid != 0)
        result = -EPERM;
    else if ((*file = malloc(sizeof **file)) == NULL)
        result = -ENOMEM;
    else
        **file = (struct jsmp_file){fd, shared, status.st_dev, status.st_ino};
    if (result)
        close(fd);
    return result;
}

/* Where a worker shares the host's descriptors, the host may close ours and reuse its number. */
static bool is_still_ours(const struct jsmp_file *file, struct stat *status)
{
    return fstat(file->fd, status) == 0 && status->st_dev == file->device &&
           status->st_ino == file->inode;
}

void jsmp_file_close(struct jsmp_file *file)
{
    struct stat status;
    if (is_still_ours(file, &status))
        close(file->fd);
    free(file);
}

/* This kind of lock is not inherited, and ends with its process. */
static int set_lock(const struct jsmp_file *file, short type)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET};
    if (!file->shared || fcntl(file->fd, F_SETLK, &lock) == 0)
        return 0;
    return errno == EAGAIN || errno == EACCES ? -EBUSY : -errno;
}

int jsmp_file_claim(struct jsmp_file *file, uint64_t *size)
{
    struct stat status;
    int result = is_still_ours(file, &status) ? set_lock(file, F_WRLCK) : -EBADF;
    if (!result && file->shared && !is_still_ours(file, &status))
        result = -EBADF;
    if (!result)
        *size = (uint64_t)status.st_size;
    return result;
}

void jsmp_file_release(struct jsmp_file *file)
{
    set_lock(file, F_UNLCK);
}

int jsmp_file_read(struct jsmp_file *file, uint64_t offset, void *bytes, size_t size)
{
    ssize_t got = pread(file->fd, bytes, size, (off_t)offset);
    return got < 0 ? -errno : (size_t)got < size ? -EIO : 0;
}

/* Blocking SIGXFSZ is not enough: the BSDs send it to the process, and so to a host's thread. */
static bool is_past_size_limit(uint64_t end)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && end > (uint64_t)limit.rlim_cur;
}

int jsmp_file_write(struct jsmp_file *file, uint64_t offset, const void *bytes, size_t size)
{
    if (is_past_size_limit(offset + size))
        return -EFBIG;
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(file->fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return -errno;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}
