/* What /proc says about this process, and how a worker fits into it. */
#include "libjitsampler/linux/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libjitsampler/core.h"
#include "perfdata/layout.h"

#define CLOSE_RANGE_UNSHARE_FLAG 2u
#define SHORTEST_SLICE (100 * MICROSECOND)
#define KEPT_STAT_FILES 16

/* Of the ticker, the one punctual worker, of which there is one at a time. */
static bool has_own_descriptors;
static struct stat_file {
    uint32_t thread_id; /* 0: not open */
    int fd;
} stat_files[KEPT_STAT_FILES];

void jsmp_process_name(char name[THREAD_NAME_SIZE])
{
    int fd = open("/proc/self/comm", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    char text[THREAD_NAME_SIZE];
    ssize_t length = read(fd, text, sizeof text);
    close(fd);
    if (length > 1) {
        text[length - 1] = 0; /* the newline */
        jsmp_copy_name(name, THREAD_NAME_SIZE, text);
    }
}

/*
 * With a table of descriptors to itself, a worker neither takes a number that the host counts on
 * nor loses its file when the host closes everything. This needs Linux 5.9.
 */
#ifdef SYS_close_range
static bool leave_descriptor_table(void)
{
    return syscall(SYS_close_range, 0u, ~0u, CLOSE_RANGE_UNSHARE_FLAG) == 0;
}
#else
static bool leave_descriptor_table(void)
{
    return false;
}
#endif

/* Since Linux 6.12, a thread that asks for short slices gets a busy CPU sooner when it wakes. */
static void ask_for_short_slices(void)
{
    struct {
        uint32_t size;
        uint32_t policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime;
        uint64_t deadline;
        uint64_t period;
    } attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.runtime = SHORTEST_SLICE;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void jsmp_worker_settle_in(const char *name, bool punctual)
{
    prctl(PR_SET_NAME, name);
    bool has_left = leave_descriptor_table();
    if (punctual) {
        has_own_descriptors = has_left;
        memset(stat_files, 0, sizeof stat_files);
        prctl(PR_SET_TIMERSLACK, 1ul);
        ask_for_short_slices();
    }
}

/*
 * Opening takes twice as long as reading, and on a shared CPU the thread waits for both. So the
 * ticker keeps the files open if it has its own descriptors, which end with it.
 */
bool jsmp_is_runnable(uint32_t thread_id)
{
    struct stat_file *file = &stat_files[thread_id % KEPT_STAT_FILES];
    char text[64];
    ssize_t length = file->thread_id == thread_id ? pread(file->fd, text, sizeof text - 1, 0) : 0;
    if (length <= 0) {
        if (file->thread_id)
            close(file->fd);
        snprintf(text, sizeof text, "/proc/self/task/%u/stat", (unsigned)thread_id);
        file->fd = open(text, O_RDONLY | O_CLOEXEC);
        file->thread_id = file->fd >= 0 && has_own_descriptors ? thread_id : 0;
        if (file->fd < 0)
            return true;
        length = pread(file->fd, text, sizeof text - 1, 0);
        if (!file->thread_id)
            close(file->fd);
    }
    text[length > 0 ? length : 0] = 0;
    const char *name_end = strrchr(text, ')');
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

/* Reads a number, and steps over the separator after it. */
static uint64_t take_number(char **text, int base)
{
    uint64_t value = strtoull(*text, text, base);
    *text += **text != 0;
    return value;
}

/* "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH" */
static void visit_line(char *text, jsmp_mapping_visitor *visit, void *context)
{
    struct jsmp_mapping mapping = {.start = take_number(&text, 16)};
    mapping.end = take_number(&text, 16);
    if (strnlen(text, 5) < 5 || (text[1] == 'w' && text[2] != 'x'))
        return;
    mapping.protection = (text[0] == 'r' ? PERFDATA_PROT_READ : 0) |
                         (text[1] == 'w' ? PERFDATA_PROT_WRITE : 0) |
                         (text[2] == 'x' ? PERFDATA_PROT_EXEC : 0);
    mapping.shared = text[3] == 's';
    text += 5;
    mapping.file_offset = take_number(&text, 16);
    mapping.major = (uint32_t)take_number(&text, 16);
    mapping.minor = (uint32_t)take_number(&text, 16);
    mapping.inode = take_number(&text, 10);
    mapping.path = text + strspn(text, " ");
    visit(context, &mapping);
}

/* Not stdio, whose list of open files the host's exit() and fork() walk and lock. */
static int scan_file(const char *path, jsmp_mapping_visitor *visit, void *context)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    char buffer[20 << 10]; /* holds the longest line: a path with every byte escaped */
    size_t kept = 0;
    int result = -ENOENT;
    ssize_t got;
    while ((got = read(fd, buffer + kept, sizeof buffer - kept)) > 0) {
        char *line = buffer;
        kept += (size_t)got;
        for (char *end; (end = memchr(line, '\n', kept)) != NULL; line = end + 1) {
            *end = 0;
            kept -= (size_t)(end + 1 - line);
            visit_line(line, visit, context);
            result = 0;
        }
        memmove(buffer, line, kept);
    }
    if (got < 0 || kept)
        result = -EIO;
    close(fd);
    return result;
}

/* The first is empty once the main thread has ended; an emulator translates only the first. */
int jsmp_scan_mappings(jsmp_mapping_visitor *visit, void *context)
{
    int result = scan_file("/proc/self/maps", visit, context);
    return result == -ENOENT ? scan_file("/proc/thread-self/maps", visit, context) : result;
}
