#include "base/files/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

bool file_can_retry(int fd, short event)
{
    if (errno == EAGAIN)
        return poll(&(struct pollfd){.fd = fd, .events = event}, 1, -1) >= 0 || errno == EINTR;
    return errno == EINTR;
}

bool file_write(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)bytes + done, size - done);
        if (written < 0 && !file_can_retry(fd, POLLOUT))
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool file_write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

void file_begin_sync(int fd)
{
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

bool file_sync(int fd)
{
    return fsync(fd) == 0 || errno == EINVAL; /* a file system that has nothing to sync */
}

bool file_is_trusted(const struct stat *status)
{
    return status->st_uid == 0 || status->st_uid == geteuid();
}

const char *spool_directory(void)
{
    const char *chosen = getenv("TMPDIR");
    if (chosen && *chosen)
        return chosen;
    int cause = errno; /* callers name the directory in a message about errno */
    bool writable = access("/var/tmp", W_OK) == 0;
    errno = cause;
    return writable ? "/var/tmp" : "/tmp";
}

int spool_create(struct error *error)
{
    char *path = string_format("%s/jitdump-XXXXXX", spool_directory());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        error_describe_system(error, spool_directory(), "create a temporary file (see TMPDIR)");
    else
        unlink(path);
    free(path);
    return fd;
}

bool path_is_dash(const char *path)
{
    return strcmp(path, "-") == 0;
}

bool path_names_a_descriptor(const char *path)
{
    return text_starts_with(path, "/dev/std") || text_starts_with(path, "/dev/fd/") ||
           text_starts_with(path, "/proc/self/fd/");
}

static uint32_t path_random_number(void)
{
    uint32_t random = 0;
    if (getrandom(&random, sizeof random, GRND_NONBLOCK) < 0)
        random = (uint32_t)getpid() << 16 ^ (uint32_t)time(NULL);
    return random;
}

char *path_with_random_end(const char *parent, const char *prefix)
{
    static unsigned calls; /* so that names differ even where there is no randomness */
    return string_format("%s/%s%0*x", strcmp(parent, "/") ? parent : "", prefix, PATH_RANDOM_DIGITS,
                         (unsigned)(path_random_number() + calls++) %
                             (1u << 4 * PATH_RANDOM_DIGITS));
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_directory(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return string_copy(".");
    return string_format("%.*s", slash == path ? 1 : (int)(slash - path), path);
}
