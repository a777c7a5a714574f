#include "base/files/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/number.h"

const char *input_display_name(const char *path)
{
    return path_is_dash(path) ? "standard input" : path;
}

static bool copy_stream(int from, const char *name, int to, struct error *error)
{
    enum {
        CHUNK = 256 << 10
    };
    char *chunk = memory_resize(NULL, CHUNK, 1);
    bool ok = true;
    for (ssize_t got = 1; ok && got;) {
        got = read(from, chunk, CHUNK);
        if (got < 0 && !file_can_retry(from, POLLIN))
            ok = FAIL_SYSTEM(error, name, "read");
        else if (got > 0 && !file_write(to, chunk, (size_t)got))
            ok = FAIL_SYSTEM(error, spool_directory(), "write a temporary file");
    }
    free(chunk);
    return ok;
}

static int spool_stream(int stream, const char *name, struct error *error)
{
    int spool = spool_create(error);
    if (spool >= 0 && !copy_stream(stream, name, spool, error)) {
        close(spool);
        return -1;
    }
    return spool;
}

static int open_standard_input(struct error *error)
{
    const char *name = input_display_name("-");
    /* A redirected file stays itself, so that no output replaces it or is more readable. */
    struct stat status;
    if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
        lseek(STDIN_FILENO, 0, SEEK_CUR) == 0) {
        int fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
        if (fd < 0)
            error_describe_system(error, name, "open");
        return fd;
    }
    if (!isatty(STDIN_FILENO))
        return spool_stream(STDIN_FILENO, name, error);
    error_describe(error, name, NO_OFFSET, "is a terminal; pipe a file in, or name one");
    return -1;
}

static const char *describe_kind(mode_t mode)
{
    if (S_ISDIR(mode))
        return "a directory";
    if (S_ISLNK(mode))
        return "a symbolic link, which is followed only when named on the command line";
    return S_ISFIFO(mode) ? "a pipe" : "a device or socket";
}

static bool check_owner(const struct stat *status, const char *name, unsigned flags,
                        struct error *error)
{
    return flags & INPUT_ANY_OWNER || file_is_trusted(status) ||
           FAIL(error, name, NO_OFFSET,
                "is owned by user %u, not by you or root; use -f if you trust it",
                (unsigned)status->st_uid);
}

/* A handle on what the path leads to, which is not opened yet: that can affect a device. */
static int look_up(const char *path, unsigned flags, struct stat *status)
{
    bool follows = !(flags & (INPUT_NO_LINK | INPUT_OWN_LINK));
    for (;; follows = true) {
        int handle = open(path, O_PATH | O_CLOEXEC | (follows ? 0 : O_NOFOLLOW));
        if (handle < 0)
            return -1;
        bool known = fstat(handle, status) == 0;
        if (known && (follows || flags & INPUT_NO_LINK || !S_ISLNK(status->st_mode) ||
                      !file_is_trusted(status)))
            return handle;
        close(handle);
        if (!known)
            return -1;
    }
}

/* Through /proc if there is one, since the path may lead elsewhere by now. */
static int open_handle(int handle, const char *path, unsigned flags, bool is_stream)
{
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", handle);
    int mode = O_RDONLY | O_CLOEXEC | O_NOCTTY | (is_stream ? 0 : O_NONBLOCK);
    int fd = open(name, mode);
    if (fd < 0 && errno == ENOENT)
        fd = open(path, mode | (flags & INPUT_NO_LINK ? O_NOFOLLOW : 0));
    return fd;
}

static int open_path(const char *path, unsigned flags, struct error *error)
{
    struct stat status;
    int handle = look_up(path, flags, &status);
    if (handle < 0) {
        error_describe_system(error, path, "open");
        return -1;
    }
    bool stream = S_ISFIFO(status.st_mode) && flags & INPUT_STREAM;
    int fd = -1;
    /* Someone else's FIFO may be a trap, but not one that we were handed as a descriptor. */
    if (!stream && !S_ISREG(status.st_mode))
        error_describe(error, path, NO_OFFSET, "is %s; name a regular file",
                       describe_kind(status.st_mode));
    else if ((!stream || path_names_a_descriptor(path) ||
              check_owner(&status, path, flags, error)) &&
             (fd = open_handle(handle, path, flags, stream)) < 0)
        error_describe_system(error, path, "open");
    close(handle);
    if (fd < 0 || !stream)
        return fd;
    int spool = spool_stream(fd, path, error);
    close(fd);
    return spool;
}

static bool check(struct input *input, const char *name, unsigned flags, struct error *error)
{
    if (fstat(input->fd, &input->status))
        return FAIL_SYSTEM(error, name, "examine");
    if (!S_ISREG(input->status.st_mode))
        return FAIL(error, name, NO_OFFSET, "was replaced while being opened; try again");
    if (!check_owner(&input->status, name, flags, error))
        return false;
    input->size = (uint64_t)input->status.st_size;
    if (!input->size)
        return FAIL(error, name, NO_OFFSET, "is empty; check that its writer ran and had space");
    return true;
}

bool input_open(struct input *input, const char *path, unsigned flags, struct error *error)
{
    bool standard = flags & INPUT_STREAM && path_is_dash(path);
    input->fd = standard ? open_standard_input(error) : open_path(path, flags, error);
    if (standard)
        flags |= INPUT_ANY_OWNER;
    if (input->fd >= 0 && check(input, input_display_name(path), flags, error))
        return true;
    input_close(input);
    return false;
}

void input_close(struct input *input)
{
    if (input->fd >= 0)
        close(input->fd);
    input->fd = -1;
}

void input_describe_shrinking(const char *path, uint64_t offset, struct error *error)
{
    error_describe(error, path, offset,
                   "the file shrank while it was read; wait for its writer, then try again");
}

bool input_read(int fd, const char *path, uint64_t offset, void *out, size_t size,
                struct error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (char *)out + done, size - done, (off_t)(offset + done));
        if (got < 0 && errno != EINTR)
            return FAIL_SYSTEM(error, path, "read");
        if (got == 0) {
            input_describe_shrinking(path, offset + done, error);
            return false;
        }
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool input_copy(const struct input *input, const char *path, int fd, const char *copy_path,
                struct error *error)
{
    char chunk[64 << 10];
    for (uint64_t done = 0; done < input->size; done += sizeof chunk) {
        size_t size = (size_t)min_u64(sizeof chunk, input->size - done);
        if (!input_read(input->fd, path, done, chunk, size, error))
            return false;
        if (!file_write(fd, chunk, size))
            return FAIL_SYSTEM(error, copy_path, "write");
    }
    return true;
}
