#include "agents/collector/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agents/collector/run.h"
#include "jitdump/layout.h"

#define LEAST_GROWTH ((off_t)64 << 10)
#define MOST_GROWTH ((off_t)1 << 20)
#define MOST_STREAMS 4 /* one for each runtime in a process */

struct stream {
    FILE *_Atomic file;
    bool *is_ours; /* on a page that a fork wipes */
    int fd;
    bool has_stopped; /* for good: records after a gap could be misread */
    struct stat identity;
    char *window; /* maps [start, end) of the file, which ends there */
    off_t start;
    off_t position;
    off_t end;
};

static struct stream streams[MOST_STREAMS];
static atomic_bool is_taken[MOST_STREAMS];

/* The host may have closed the descriptor, and opened a file of its own in its place. */
static bool has_its_file(const struct stream *stream)
{
    struct stat status;
    return fstat(stream->fd, &status) == 0 && status.st_dev == stream->identity.st_dev &&
           status.st_ino == stream->identity.st_ino;
}

static void drop_window(struct stream *stream)
{
    if (stream->window)
        munmap(stream->window, (size_t)(stream->end - stream->start));
    stream->window = NULL;
    stream->start = stream->end = stream->position;
}

/* Blocks are set aside first, or a full disk would be a SIGBUS; and the limit, a SIGXFSZ. */
static bool map_more(struct stream *stream)
{
    drop_window(stream);
    off_t start = stream->position - stream->position % sysconf(_SC_PAGESIZE);
    off_t growth = LEAST_GROWTH + stream->position / 4;
    off_t end = stream->position + (growth < MOST_GROWTH ? growth : MOST_GROWTH);
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)end)
        end = (off_t)limit.rlim_cur;
    if (end <= stream->position || !has_its_file(stream))
        return false;
    int cause;
    while ((cause = posix_fallocate(stream->fd, start, end - start)) == EINTR)
        continue;
    void *window = cause ? MAP_FAILED
                         : mmap(NULL, (size_t)(end - start), PROT_READ | PROT_WRITE, MAP_SHARED,
                                stream->fd, start);
    if (window == MAP_FAILED)
        return false;
    stream->window = window;
    stream->start = start;
    stream->end = end;
    return true;
}

static void store(struct stream *stream, const char *bytes, size_t size)
{
    while (size && !stream->has_stopped) {
        size_t room = (size_t)(stream->end - stream->position);
        if (!room) {
            int before = errno;
            stream->has_stopped = !map_more(stream);
            errno = before;
            continue;
        }
        size_t part = size < room ? size : room;
        memcpy(stream->window + (stream->position - stream->start), bytes, part);
        stream->position += (off_t)part;
        bytes += part;
        size -= part;
    }
}

/* A forked child that goes on logging gets a dump of its own, under its parent's descriptor. */
static void leave_parents_file(struct stream *stream)
{
    struct jitdump_header header;
    bool has_header = has_its_file(stream) &&
                      pread(stream->fd, &header, sizeof header, 0) == (ssize_t)sizeof header;
    drop_window(stream);
    *stream->is_ours = true;
    stream->position = stream->start = stream->end = 0;
    char name[32];
    snprintf(name, sizeof name, "jit-%d.dump", (int)getpid());
    int fd = has_header ? run_create_file(name, O_CLOEXEC) : -1;
    stream->has_stopped = fd < 0 || dup3(fd, stream->fd, O_CLOEXEC) < 0 ||
                          fstat(fd, &stream->identity) != 0 ||
                          mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) == MAP_FAILED;
    if (fd >= 0)
        close(fd);
    header.size = sizeof header;
    header.pid = (uint32_t)getpid();
    store(stream, (const char *)&header, sizeof header);
}

/* It never fails: some runtimes abort when their dump does. */
static ssize_t write_stream(void *cookie, const char *bytes, size_t size)
{
    struct stream *stream = cookie;
    if (!*stream->is_ours)
        leave_parents_file(stream);
    store(stream, bytes, size);
    return (ssize_t)size;
}

static void trim(struct stream *stream)
{
    bool has_room_left = stream->position < stream->end;
    drop_window(stream);
    if (*stream->is_ours && has_room_left && has_its_file(stream))
        stream->has_stopped |= ftruncate(stream->fd, stream->position) != 0;
}

static int close_stream(void *cookie)
{
    struct stream *stream = cookie;
    stream->file = NULL;
    trim(stream);
    if (has_its_file(stream))
        close(stream->fd);
    munmap(stream->is_ours, 1);
    is_taken[stream - streams] = false;
    return 0;
}

__attribute__((destructor)) static void trim_at_exit(void)
{
    for (size_t i = 0; i < MOST_STREAMS; i++) {
        FILE *file = streams[i].file;
        if (file && ftrylockfile(file) == 0) {
            trim(&streams[i]);
            funlockfile(file);
        }
    }
}

static FILE *start(struct stream *stream, int fd)
{
    bool *is_ours = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (is_ours == MAP_FAILED)
        return NULL;
    *is_ours = true;
    *stream = (struct stream){.is_ours = is_ours, .fd = fd};
    FILE *file = NULL;
    if (madvise(is_ours, 1, MADV_WIPEONFORK) == 0 && fstat(fd, &stream->identity) == 0 &&
        stream->identity.st_size == 0)
        file = fopencookie(stream, "w",
                           (cookie_io_functions_t){.write = write_stream, .close = close_stream});
    if (file)
        setvbuf(file, NULL, _IONBF, 0);
    else
        munmap(is_ours, 1);
    stream->file = file;
    return file;
}

FILE *stream_open(int fd)
{
    for (size_t i = 0; i < MOST_STREAMS; i++) {
        if (atomic_exchange(&is_taken[i], true))
            continue;
        FILE *file = start(&streams[i], fd);
        is_taken[i] = file != NULL;
        return file;
    }
    return NULL;
}

int stream_descriptor(const FILE *file)
{
    for (size_t i = 0; file && i < MOST_STREAMS; i++)
        if (streams[i].file == file)
            return streams[i].fd;
    return -1;
}
