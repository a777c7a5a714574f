/* The dump as a file, on Linux and macOS. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "libjitwriter/unix.h"

#define MARKER_SIZE 1 /* which maps one page */
#define POSITION_MARKS (1u << 30)

int jitw_above_standard_streams(int descriptor)
{
    if (descriptor < 0)
        return -errno;
    if (descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved < 0)
        moved = -errno;
    close(descriptor);
    return moved;
}

static int create_in(struct jitw_file *file, const char *subdirectory, const char *name)
{
    /* By way of a descriptor, in case someone has already swapped the directory for a link. */
    int parent = open(subdirectory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (parent < 0)
        return -errno;
    int descriptor = jitw_above_standard_streams(
        openat(parent, name, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0600));
    close(parent);
    if (descriptor < 0)
        return descriptor;
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        int error = -errno;
        close(descriptor);
        return error;
    }
    file->handle = descriptor;
    file->device = (uint64_t)status.st_dev;
    file->inode = status.st_ino;
    return 0;
}

int jitw_file_create(struct jitw_file *file, const char *directory)
{
    *file = JITW_NO_FILE;
    char name[32];
    snprintf(name, sizeof name, "jit-%u.dump", (unsigned)jitw_process_id());
    size_t capacity = strlen(directory) + sizeof "/jitted-XXXXXX/" + sizeof name;
    char *path = malloc(capacity);
    if (!path)
        return -ENOMEM;

    /* A perf that unwinds with libdw can use only images whose path starts with /tmp/jitted-. */
    snprintf(path, capacity, "%s/jitted-XXXXXX", strcmp(directory, "/") == 0 ? "" : directory);
    if (!mkdtemp(path)) {
        int error = -errno;
        free(path);
        return error;
    }
    int error = create_in(file, path, name);
    size_t length = strlen(path);
    snprintf(path + length, capacity - length, "/%s", name);
    file->path = path;
    if (error)
        jitw_file_discard(file);
    return error;
}

int jitw_file_announce(struct jitw_file *file)
{
    void *marker =
        mmap(NULL, MARKER_SIZE, jitw_marker_protection(), MAP_PRIVATE, (int)file->handle, 0);
    if (marker == MAP_FAILED)
        return -errno;
    file->marker = marker;
    return 0;
}

uint64_t jitw_file_size_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return UINT64_MAX;
    return limit.rlim_cur;
}

int jitw_file_write(const struct jitw_file *file, uint64_t offset, const struct jitw_span *spans,
                    size_t count)
{
    struct iovec vectors[JITW_MAX_SPANS];
    for (size_t i = 0; i < count; i++)
        vectors[i] = (struct iovec){(void *)spans[i].bytes, spans[i].size};

    for (size_t first = 0;;) {
        ssize_t written =
            pwritev((int)file->handle, vectors + first, (int)(count - first), (off_t)offset);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return written ? -errno : -EIO;
        size_t done = (size_t)written;
        offset += done;
        while (first < count && done >= vectors[first].iov_len)
            done -= vectors[first++].iov_len;
        if (first == count)
            return 0;
        vectors[first].iov_base = (char *)vectors[first].iov_base + done;
        vectors[first].iov_len -= done;
        /* The limit may be what cut the write short, and trying again would then be fatal. */
        if (offset >= jitw_file_size_limit())
            return -EFBIG;
    }
}

int jitw_file_read(const struct jitw_file *file, uint64_t offset, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread((int)file->handle, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return got ? -errno : -EIO;
    }
    return 0;
}

int jitw_file_truncate(struct jitw_file *file, uint64_t size)
{
    while (ftruncate((int)file->handle, (off_t)size) != 0) {
        if (errno != EINTR)
            return -errno;
    }
    return 0;
}

void jitw_file_disown(struct jitw_file *file)
{
    if (file->marker)
        munmap(file->marker, MARKER_SIZE);
    if (jitw_holds_file(file->window_handle, file))
        close((int)file->window_handle);
    file->marker = NULL;
    file->window_handle = JITW_NO_HANDLE;
}

bool jitw_holds_file(intptr_t handle, const struct jitw_file *file)
{
    struct stat status;
    return handle != JITW_NO_HANDLE && fstat((int)handle, &status) == 0 &&
           (uint64_t)status.st_dev == file->device && status.st_ino == file->inode;
}

int jitw_file_reopen(const struct jitw_file *file, const char *path, int access)
{
    int descriptor =
        jitw_above_standard_streams(open(path, access | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    if (descriptor < 0 || jitw_holds_file(descriptor, file))
        return descriptor;
    close(descriptor);
    return -ENOENT;
}

/*
 * fstat() is slow, and slows the next write too. Since no read or write of ours uses the file's
 * position, that is left at an unlikely value, by which the descriptor is known more cheaply.
 */
int jitw_file_regain(struct jitw_file *file)
{
    off_t mark = (off_t)(file->inode % POSITION_MARKS + POSITION_MARKS);
    if (lseek((int)file->handle, 0, SEEK_CUR) == mark)
        return 0;
    if (!jitw_holds_file(file->handle, file)) {
        /* First, since the new descriptor could be given that one's number. */
        if (!jitw_holds_file(file->window_handle, file))
            file->window_handle = JITW_NO_HANDLE;
        int descriptor = jitw_file_reopen(file, file->path, O_RDWR);
        file->handle = descriptor < 0 ? JITW_NO_HANDLE : descriptor;
        if (descriptor < 0)
            return descriptor;
    }
    lseek((int)file->handle, mark, SEEK_SET);
    return 0;
}

int jitw_file_close(struct jitw_file *file)
{
    jitw_file_disown(file);
    int error = 0;
    if (jitw_holds_file(file->handle, file) && close((int)file->handle) != 0 && errno != EINTR)
        error = -errno;
    free(file->path);
    *file = JITW_NO_FILE;
    return error;
}

void jitw_file_discard(struct jitw_file *file)
{
    unlink(file->path);
    *strrchr(file->path, '/') = '\0';
    rmdir(file->path);
    jitw_file_close(file);
}

void jitw_file_unmap_window(void *window, size_t size)
{
    munmap(window, size);
}
