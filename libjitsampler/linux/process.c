/* This process's threads: what /proc says of them, and how a worker fits in among them. */
#include "libjitsampler/linux/process.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libjitsampler/core.h"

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
