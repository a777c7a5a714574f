/* Catches a runtime as it opens its dump: the file goes to the run's folder, and is not buffered.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agents/collector/own_dumps.h"
#include "agents/collector/python_guard.h"
#include "agents/collector/python_map.h"
#include "agents/collector/reuse_notes.h"
#include "agents/collector/run.h"
#include "agents/collector/stream.h"
#include "agents/collector/tsx.h"
#include "agents/collector/v8_log.h"
#include "base/interpose.h"

/* The dump that was opened last, until the runtime makes a stream of it. */
static atomic_int dump_fd = -1;
static struct stat dump_identity;
static bool is_pythons_dump; /* whose trampolines stay where they are */

/* The name that ends `path` if that is this process's dump, or else NULL. */
static const char *dump_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (strncmp(name, "jit-", strlen("jit-")) != 0 || !*run_own_folder())
        return NULL;
    char own[32];
    snprintf(own, sizeof own, "jit-%d.dump", (int)getpid());
    return strcmp(name, own) == 0 ? name : NULL;
}

static bool is_perf_map(const char *path)
{
    if (!path || strncmp(path, "/tmp/perf-", strlen("/tmp/perf-")) != 0)
        return false;
    char own[32];
    snprintf(own, sizeof own, "/tmp/perf-%d.map", (int)getpid());
    return strcmp(path, own) == 0;
}

/* Any other place is one that the user chose. */
static bool is_usual_place(const char *path, const char *name)
{
    size_t length = (size_t)(name - path);
    return !length || strncmp(path, "./", length) == 0 || strncmp(path, "/tmp/", length) == 0;
}

static void before_dump_opens(const void *caller)
{
    own_dumps_note(caller);
    reuse_notes_prepare();
}

static int create_in_run(const char *name, int flags)
{
    int before = errno;
    int fd = run_create_file(name, flags & (O_APPEND | O_CLOEXEC));
    errno = before;
    return fd;
}

static int open_file(int (*next)(const char *, int, ...), const char *path, int flags, mode_t mode,
                     const void *caller)
{
    const char *name = path && flags & O_CREAT ? dump_name(path) : NULL;
    if (!name) {
        int fd = next(path, flags, mode);
        if (fd >= 0 && flags & O_CREAT && is_perf_map(path)) {
            run_vouch_for(path, fd);
            python_guard_start(caller);
        }
        return tsx_note_entry(fd, path);
    }
    before_dump_opens(caller);
    is_pythons_dump = python_guard_start(caller);
    int fd = is_usual_place(path, name) ? create_in_run(name, flags) : -1;
    if (fd < 0)
        fd = next(path, flags, mode);
    if (fd >= 0 && (flags & O_ACCMODE) == O_RDWR && fstat(fd, &dump_identity) == 0)
        dump_fd = fd;
    return fd;
}

static bool has_mode(int flags)
{
    return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
}

#define INTERPOSE_OPEN(name)                                                                       \
    INTERPOSE(int, name, const char *path, int flags, ...)                                         \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        mode_t mode = has_mode(flags) ? va_arg(rest, mode_t) : 0;                                  \
        va_end(rest);                                                                              \
        return open_file(next_##name(), path, flags, mode, __builtin_return_address(0));           \
    }

INTERPOSE_OPEN(open)
INTERPOSE_OPEN(open64)

/* Bun's dump is /tmp/jit-TID-PID-XXXXXX. */
INTERPOSE(int, mkostemp, char *template, int flags)
{
    char own[64];
    snprintf(own, sizeof own, "/jit-%d-%d-XXXXXX", (int)gettid(), (int)getpid());
    const char *name = strrchr(template, '/');
    bool is_dump = name && strcmp(name, own) == 0;
    snprintf(own, sizeof own, "jit-%d.dump", (int)getpid());
    if (is_dump)
        before_dump_opens(__builtin_return_address(0));
    int fd = is_dump ? create_in_run(own, flags) : -1;
    return fd >= 0 ? fd : next_mkostemp()(template, flags);
}

/* As libjitwriter opens its dump, which needs no help. */
INTERPOSE(int, openat64, int folder, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = has_mode(flags) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    if (path && flags & O_CREAT && dump_name(path))
        before_dump_opens(__builtin_return_address(0));
    return next_openat64()(folder, path, flags, mode);
}

INTERPOSE(FILE *, fdopen, int fd, const char *mode)
{
    struct stat status;
    bool is_dump = fd >= 0 && fd == dump_fd && mode[0] == 'w' && fstat(fd, &status) == 0 &&
                   status.st_dev == dump_identity.st_dev && status.st_ino == dump_identity.st_ino;
    FILE *file = is_dump          ? stream_open(fd, !is_pythons_dump)
                 : mode[0] == 'a' ? python_map_stream(fd)
                                  : NULL;
    return file ? file : next_fdopen()(fd, mode);
}

static FILE *attend_if_perf_map(FILE *file, const char *path)
{
    if (file && is_perf_map(path)) {
        setlinebuf(file); /* Mono never flushes it */
        run_vouch_for(path, fileno(file));
    }
    return file;
}

static FILE *open_stream(FILE *(*next)(const char *, const char *), const char *path,
                         const char *mode, const void *caller)
{
    int fd = -1;
    if (path && mode[0] != 'r' && dump_name(path))
        before_dump_opens(caller);
    if (path && mode[0] == 'w') {
        int flags = strchr(mode, 'e') ? O_CLOEXEC : 0;
        if (dump_name(path) && strchr(mode, '+'))
            fd = our_open64(path, flags | O_RDWR | O_CREAT | O_TRUNC, 0666);
        else if (v8_log_is_unwanted(path))
            fd = create_in_run(path, flags);
    }
    if (fd < 0)
        return attend_if_perf_map(next(path, mode), path);
    FILE *file = our_fdopen(fd, mode);
    if (!file)
        close(fd);
    return file;
}

INTERPOSE(FILE *, fopen, const char *path, const char *mode)
{
    return open_stream(next_fopen(), path, mode, __builtin_return_address(0));
}

INTERPOSE(FILE *, fopen64, const char *path, const char *mode)
{
    return open_stream(next_fopen64(), path, mode, __builtin_return_address(0));
}

INTERPOSE(int, setvbuf, FILE *file, char *buffer, int mode, size_t size)
{
    return stream_descriptor(file) >= 0 ? 0 : next_setvbuf()(file, buffer, mode, size);
}

INTERPOSE(int, fileno, FILE *file)
{
    int fd = stream_descriptor(file);
    return fd >= 0 ? fd : next_fileno()(file);
}
