#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libjitwriter/unix.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* since Linux 5.14 */
#endif

uint32_t jitw_thread_id(void)
{
    return (uint32_t)syscall(SYS_gettid);
}

uint64_t jitw_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

/*
 * Reading the limit first would not do: another thread or process can lower it at any moment. The
 * signal goes to the thread that writes, so it is blocked there, and taken back if it came.
 */
ssize_t jitw_write_without_signal(int descriptor, const struct iovec *vectors, size_t count,
                                  uint64_t offset)
{
    sigset_t size_signal, hosts_mask, pending;
    sigemptyset(&size_signal);
    sigaddset(&size_signal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &size_signal, &hosts_mask);
    bool host_blocks = sigismember(&hosts_mask, SIGXFSZ);
    bool host_has_one = host_blocks && sigpending(&pending) == 0 && sigismember(&pending, SIGXFSZ);

    ssize_t written = pwritev(descriptor, vectors, (int)count, (off_t)offset);
    if (written < 0)
        written = -errno;
    if (written == -EFBIG && !host_has_one)
        sigtimedwait(&size_signal, NULL, &(struct timespec){0});
    if (!host_blocks)
        pthread_sigmask(SIG_UNBLOCK, &size_signal, NULL);
    return written;
}

/* The kernel tells perf of executable mappings only. */
int jitw_marker_protection(void)
{
    return PROT_READ | PROT_EXEC;
}

bool jitw_is_privileged(void)
{
    return getauxval(AT_SECURE) != 0;
}

time_t jitw_process_start(void)
{
    char text[1024];
    int descriptor = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    ssize_t size = pread(descriptor, text, sizeof text - 1, 0);
    close(descriptor);
    text[size > 0 ? size : 0] = '\0';

    /* Field 2, the command, ends with ')'. Field 22 is the start, in ticks since boot. */
    const char *field = strrchr(text, ')');
    for (int number = 2; field && number < 22; number++)
        field = strchr(field + 1, ' ');
    struct timespec uptime;
    if (!field || clock_gettime(CLOCK_BOOTTIME, &uptime) != 0)
        return 0;
    time_t started = (time_t)(strtoll(field, NULL, 10) / sysconf(_SC_CLK_TCK));
    return time(NULL) - (uptime.tv_sec - started);
}

/* Elsewhere (copy-on-write, a network), a store to a page can fail long after it was written. */
static bool overwrites_in_place(int descriptor)
{
    enum {
        EXT4 = 0xef53,
        XFS = 0x58465342,
        TMPFS = 0x01021994,
        OVERLAYFS = 0x794c7630
    };
    struct statfs status;
    if (fstatfs(descriptor, &status) != 0)
        return false;
    return status.f_type == EXT4 || status.f_type == XFS || status.f_type == TMPFS ||
           status.f_type == OVERLAYFS;
}

/*
 * When it records data mappings, perf takes every mapping of jit-PID.dump for a marker, and
 * injects the dump once for each. So windows are mapped under a second, short-lived name.
 */
bool jitw_file_prepare_window(struct jitw_file *file)
{
    if (jitw_holds_file(file->window_handle, file))
        return true;
    file->window_handle = JITW_NO_HANDLE;
    size_t capacity = strlen(file->path) + sizeof ".window";
    char *alias = overwrites_in_place((int)file->handle) ? malloc(capacity) : NULL;
    if (!alias)
        return false;
    snprintf(alias, capacity, "%.*s/window", (int)(strrchr(file->path, '/') - file->path),
             file->path);
    if (link(file->path, alias) == 0) {
        file->window_handle = jitw_file_reopen(file, alias, O_RDWR);
        if (file->window_handle < 0)
            file->window_handle = JITW_NO_HANDLE;
        unlink(alias);
    }
    free(alias);
    return file->window_handle != JITW_NO_HANDLE;
}

void *jitw_file_map_window(const struct jitw_file *file, uint64_t offset, size_t size)
{
    void *window = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, (int)file->window_handle,
                        (off_t)offset);
    if (window == MAP_FAILED)
        return NULL;
    /* One call in place of a fault for each page, and an error in place of SIGBUS. */
    if (madvise(window, size, MADV_POPULATE_WRITE) != 0 && errno != EINVAL) {
        munmap(window, size);
        return NULL;
    }
    return window;
}
