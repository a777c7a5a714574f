#include "agents/collector/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agents/collector/reuse_notes.h"
#include "agents/collector/run.h"
#include "jitdump/layout.h"

#define LEAST_GROWTH ((off_t)64 << 10)
#define MOST_GROWTH ((off_t)1 << 20)
#define ROOM_FOR_A_FUNCTION ((off_t)16 << 10) /* of Python's, with its unwinding data */
#define MOST_STREAMS 4                        /* one for each runtime in a process */

struct stream {
    FILE *_Atomic file;
    bool *is_ours; /* on a page that a fork wipes */
    int fd;
    bool has_stopped; /* for good: records after a gap could be misread */
    bool may_replace_code;
    bool is_in_function; /* whose load is still to come */
    struct stat identity;
    char path[PATH_MAX];
    struct jitdump_header header; /* for a further dump */
    char *window;                 /* maps [start, end) of the file, which ends there */
    off_t start;
    off_t position;
    off_t end;
    off_t next_record;
};

static struct stream streams[MOST_STREAMS];
static atomic_bool is_taken[MOST_STREAMS];

static bool is_its_file(const struct stream *stream, int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_dev == stream->identity.st_dev &&
           status.st_ino == stream->identity.st_ino;
}

static bool learn_file(struct stream *stream, int fd)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, stream->path, sizeof stream->path - 1);
    stream->path[length > 0 ? length : 0] = '\0';
    return fstat(fd, &stream->identity) == 0;
}

struct reach {
    int fd;     /* or -1 */
    int opened; /* for this use alone, or -1 */
};

/* The host may have closed the descriptor, as a daemon does, or put a file of its own there. */
static struct reach reach_file(const struct stream *stream)
{
    if (is_its_file(stream, stream->fd))
        return (struct reach){stream->fd, -1};
    int fd = openat(AT_FDCWD, stream->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return (struct reach){is_its_file(stream, fd) ? fd : -1, fd};
}

static void let_go(struct reach file)
{
    if (file.opened >= 0)
        close(file.opened);
}

/* Code that is not logged must not pass for what lay there before. */
static void stop(struct stream *stream)
{
    stream->has_stopped = true;
    if (stream->may_replace_code)
        reuse_notes_end_names();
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
    if (end <= stream->position)
        return false;
    struct reach file = reach_file(stream);
    int cause;
    while ((cause = posix_fallocate(file.fd, start, end - start)) == EINTR)
        continue;
    void *window = cause ? MAP_FAILED
                         : mmap(NULL, (size_t)(end - start), PROT_READ | PROT_WRITE, MAP_SHARED,
                                file.fd, start);
    let_go(file);
    if (window == MAP_FAILED)
        return false;
    stream->window = window;
    stream->start = start;
    stream->end = end;
    return true;
}

static void put(struct stream *stream, const char *bytes, size_t size)
{
    memcpy(stream->window + (stream->position - stream->start), bytes, size);
    bool is_in_header = stream->position < (off_t)sizeof stream->header;
    stream->position += (off_t)size;
    if (is_in_header && stream->position >= (off_t)sizeof stream->header) {
        memcpy(&stream->header, stream->window, sizeof stream->header);
        stream->next_record = stream->header.size;
    }
}

/* It takes the place of the last one, under the same descriptor if the host has left that open. */
static bool begin_further_dump(struct stream *stream)
{
    bool has_descriptor = is_its_file(stream, stream->fd);
    drop_window(stream);
    stream->position = stream->start = stream->end = 0;
    char name[32];
    snprintf(name, sizeof name, "jit-%d.dump", (int)getpid());
    int fd = stream->header.magic ? run_create_file(name, O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    bool is_begun = (!has_descriptor || dup3(fd, stream->fd, O_CLOEXEC) >= 0) &&
                    learn_file(stream, fd) &&
                    mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) != MAP_FAILED;
    close(fd);
    struct jitdump_header header = stream->header;
    header.size = sizeof header;
    header.pid = (uint32_t)getpid();
    if (!is_begun || !map_more(stream) || stream->end < (off_t)sizeof header)
        return false;
    put(stream, (const char *)&header, sizeof header);
    return true;
}

/* As after a change of user. A record that this splits is lost, so its code must be new. */
static bool may_go_on_elsewhere(const struct stream *stream)
{
    return !stream->may_replace_code && !is_its_file(stream, stream->fd) &&
           faccessat(AT_FDCWD, stream->path, W_OK, AT_EACCESS) != 0;
}

/* Python writes a record's fixed part at once, so a dump can be changed between two functions. */
static void begin_record(struct stream *stream, const char *bytes)
{
    if (!stream->is_in_function && stream->end - stream->position < ROOM_FOR_A_FUNCTION &&
        may_go_on_elsewhere(stream) && !begin_further_dump(stream))
        stop(stream);
    struct jitdump_record record;
    memcpy(&record, bytes, sizeof record);
    stream->next_record += record.size;
    stream->is_in_function = record.id != JITDUMP_ID_LOAD;
}

static void store(struct stream *stream, const char *bytes, size_t size)
{
    while (size && !stream->has_stopped) {
        size_t room = (size_t)(stream->end - stream->position);
        if (!room) {
            if (!map_more(stream) && !(may_go_on_elsewhere(stream) && begin_further_dump(stream)))
                stop(stream);
            continue;
        }
        size_t part = size < room ? size : room;
        put(stream, bytes, part);
        bytes += part;
        size -= part;
    }
}

/* A forked child that goes on logging gets a dump of its own. */
static void leave_parents_file(struct stream *stream)
{
    *stream->is_ours = true;
    stream->has_stopped = false;
    if (!begin_further_dump(stream))
        stop(stream);
}

/* It never fails: some runtimes abort when their dump does. */
static ssize_t write_stream(void *cookie, const char *bytes, size_t size)
{
    struct stream *stream = cookie;
    int before = errno;
    if (!*stream->is_ours)
        leave_parents_file(stream);
    if (!stream->may_replace_code && !stream->has_stopped && stream->position &&
        stream->position == stream->next_record && size >= sizeof(struct jitdump_record))
        begin_record(stream, bytes);
    store(stream, bytes, size);
    errno = before;
    return (ssize_t)size;
}

static void trim(struct stream *stream)
{
    bool has_room_left = stream->position < stream->end;
    drop_window(stream);
    if (!*stream->is_ours || !has_room_left)
        return;
    struct reach file = reach_file(stream);
    stream->has_stopped |= ftruncate(file.fd, stream->position) != 0;
    let_go(file);
}

static int close_stream(void *cookie)
{
    struct stream *stream = cookie;
    stream->file = NULL;
    trim(stream);
    if (is_its_file(stream, stream->fd))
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

static FILE *start(struct stream *stream, int fd, bool may_replace_code)
{
    bool *is_ours = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (is_ours == MAP_FAILED)
        return NULL;
    *is_ours = true;
    *stream = (struct stream){.is_ours = is_ours, .fd = fd, .may_replace_code = may_replace_code};
    FILE *file = NULL;
    if (madvise(is_ours, 1, MADV_WIPEONFORK) == 0 && learn_file(stream, fd) &&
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

FILE *stream_open(int fd, bool may_replace_code)
{
    for (size_t i = 0; i < MOST_STREAMS; i++) {
        if (atomic_exchange(&is_taken[i], true))
            continue;
        FILE *file = start(&streams[i], fd, may_replace_code);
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
