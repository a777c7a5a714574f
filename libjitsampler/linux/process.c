/* This process's threads: what /proc says of them, and how a worker fits in among them. */
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "libjitsampler/core.h"
#include "libjitsampler/linux/short_slices.h"
#include "libjitsampler/posix/posix.h"

#define CLOSE_RANGE_UNSHARE_FLAG 2u

static _Atomic(clockid_t) worker_clocks[2]; /* by whether the worker is punctual */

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
static void leave_descriptor_table(void)
{
#ifdef SYS_close_range
    syscall(SYS_close_range, 0u, ~0u, CLOSE_RANGE_UNSHARE_FLAG);
#endif
}

void jsmp_worker_settle_in(const char *name, bool punctual)
{
    prctl(PR_SET_NAME, name);
    leave_descriptor_table();
    clockid_t clock;
    if (pthread_getcpuclockid(pthread_self(), &clock) == 0)
        atomic_store(&worker_clocks[punctual], clock);
    if (punctual) {
        prctl(PR_SET_TIMERSLACK, 1ul);
        ask_for_short_slices();
    }
}

uint64_t jsmp_workers_cpu_time(void)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < sizeof worker_clocks / sizeof *worker_clocks; i++) {
        clockid_t clock = atomic_load(&worker_clocks[i]);
        sum += clock ? read_clock(clock) : 0;
    }
    return sum;
}

/* By the thread's id, since the process's has no memory once the main thread has ended. */
size_t jsmp_read_memory(void *to, uintptr_t from, size_t size)
{
    struct iovec local = {to, size};
    struct iovec remote = {(void *)from, size};
    long copied =
        syscall(SYS_process_vm_readv, syscall(SYS_gettid), &local, 1ul, &remote, 1ul, 0ul);
    return copied > 0 ? (size_t)copied : 0;
}
