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
#define HIGH_DESCRIPTOR 512

/*
 * No read or write of ours uses the file's position, so it is left at an unlikely value. That tells
 * our descriptor from any of the host's, even one for the same file, and costs less than fstat().
 */
static off_t position_mark(const struct jitw_file *file)
{
    return (off_t)(file->inode % POSITION_MARKS + POSITION_MARKS);
}

static bool has_mark(intptr_t handle, const struct jitw_file *file)
{
    return handle != JITW_NO_HANDLE && lseek((int)handle, 0, SEEK_CUR) == position_mark(file);
}

static bool is_same_file(int descriptor, const struct jitw_file *file)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && (uint64_t)status.st_dev == file->device &&
           status.st_ino == file->inode;
}

bool jitw_holds_file(intptr_t handle, const struct jitw_file *file)
{
    return has_mark(handle, file) && is_same_file((int)handle, file);
}

/*
 * Another thread may close a descriptor between our check and our write. New files get the lowest
 * free number, so with a high one that write fails, where it would have gone to the host's file.
 * Under a low limit it takes the highest that it can, and so also leaves 0, 1 and 2, to which a
 * host may print after closing them.
 */
int jitw_keep_descriptor(int descriptor, const struct jitw_file *file)
{
    int kept = -1;
    for (int lowest = HIGH_DESCRIPTOR; kept < 0 && lowest > STDERR_FILENO;
         lowest -= 1 + lowest / 16)
        kept = fcntl(descriptor, F_DUPFD_CLOEXEC, lowest);
    if (kept < 0 && descriptor > STDERR_FILENO)
        kept = descriptor;
    int error = kept < 0 ? -errno : is_same_file(kept, file) ? 0 : -ENOENT;
    if (!error && lseek(kept, position_mark(file), SEEK_SET) < 0)
        error = -errno;
    if (kept != descriptor)
        close(descriptor);
    if (error && kept >= 0)
        close(kept);
    return error ? error : kept;
}

static int create_in(struct jitw_file *file, const char *subdirectory, const char *name)
{
    /* By way of a descriptor, in case someone has already swapped the directory for a link. */
    int parent = open(subdirectory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (parent < 0)
        return -errno;
    int descriptor = openat(parent, name, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, 0600);
    struct stat status = {0};
    int error = descriptor < 0 || fstat(descriptor, &status) != 0 ? -errno : 0;
    close(parent);
    if (error) {
        if (descriptor >= 0)
            close(descriptor);
        return error;
    }
    file->device = (uint64_t)status.st_dev;
    file->inode = status.st_ino;
    descriptor = jitw_keep_descriptor(descriptor, file);
    file->handle = descriptor < 0 ? JITW_NO_HANDLE : descriptor;
    return descriptor < 0 ? descriptor : 0;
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
            jitw_write_without_signal((int)file->handle, vectors + first, count - first, offset);
        if (written == -EINTR)
            continue;
        if (written <= 0)
            return written ? (int)written : -EIO;
        size_t done = (size_t)written;
        offset += done;
        while (first < count && done >= vectors[first].iov_len)
            done -= vectors[first++].iov_len;
        if (first == count)
            return 0;
        vectors[first].iov_base = (char *)vectors[first].iov_base + done;
        vectors[first].iov_len -= done;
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
    /* If someone else has cut the file, this would lengthen it, perhaps past the size limit. */
    struct stat status;
    if (!has_mark(file->handle, file) || fstat((int)file->handle, &status) != 0)
        return -EBADF;
    while ((uint64_t)status.st_size > size && ftruncate((int)file->handle, (off_t)size) != 0) {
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

int jitw_file_reopen(const struct jitw_file *file, const char *path, int access)
{
    int descriptor = open(path, access | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return descriptor < 0 ? -errno : jitw_keep_descriptor(descriptor, file);
}

int jitw_file_regain(struct jitw_file *file)
{
    if (has_mark(file->handle, file))
        return 0;
    /* First, since the new descriptor could be given that one's number. */
    if (!jitw_holds_file(file->window_handle, file))
        file->window_handle = JITW_NO_HANDLE;
    int descriptor = jitw_file_reopen(file, file->path, O_RDWR);
    file->handle = descriptor < 0 ? JITW_NO_HANDLE : descriptor;
    return descriptor < 0 ? descriptor : 0;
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
