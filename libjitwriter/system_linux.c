#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libjitwriter/unix.h"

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

/* Through a pipe, since a sandbox may kill a process that calls process_vm_readv(). */
int jitw_copier_open(struct jitw_copier *copier)
{
    return pipe2(copier->pipe, O_CLOEXEC | O_NONBLOCK) == 0 ? 0 : -errno;
}

int jitw_copy(struct jitw_copier *copier, void *to, uintptr_t from, size_t size)
{
    for (size_t done = 0; done < size;) {
        /* Directly, since a sanitizer's write() would check the address, and abort. */
        long sent = syscall(SYS_write, copier->pipe[1], from + done, size - done);
        if (sent <= 0 || syscall(SYS_read, copier->pipe[0], (char *)to + done, sent) != sent)
            return -EFAULT;
        done += (size_t)sent;
    }
    return 0;
}

void jitw_copier_close(struct jitw_copier *copier)
{
    close(copier->pipe[1]);
    close(copier->pipe[0]);
}
