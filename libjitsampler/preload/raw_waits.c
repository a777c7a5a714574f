#include "libjitsampler/preload/raw_waits.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel gives the call's number, its six arguments, sp and pc. */
enum {
    NUMBER,
    FIRST_ARGUMENT,
    SP = 7,
    PC,
    FIELD_COUNT
};

static bool is_socket(uint32_t thread_id, unsigned fd)
{
    char path[64];
    struct stat status;
    snprintf(path, sizeof path, "/proc/self/task/%u/fd/%u", (unsigned)thread_id, fd);
    return stat(path, &status) == 0 && S_ISSOCK(status.st_mode);
}

/* Only a signal gives the frame pointer, so it is used wherever the call simply goes on after it.
 */
static bool bears_signals(uint32_t thread_id, const uint64_t *fields)
{
    switch (fields[NUMBER]) {
#ifdef SYS_futex
    case SYS_futex:
    case SYS_wait4:
#endif
#ifdef SYS_futex_time64
    case SYS_futex_time64:
#endif
    case SYS_waitid:
    case SYS_flock:
    case SYS_fcntl:
    case SYS_openat:
    case SYS_fsync:
    case SYS_fdatasync:
        return true;
    case SYS_read:
        return !is_socket(thread_id, (unsigned)fields[FIRST_ARGUMENT]);
    default:
        return false;
    }
}

bool raw_wait_find(const jitsampler_thread *thread, struct jitsampler_registers *registers)
{
    char text[256];
    snprintf(text, sizeof text, "/proc/self/task/%u/syscall", (unsigned)thread->id);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    text[length > 0 ? length : 0] = 0;
    uint64_t fields[FIELD_COUNT];
    char *next = text;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = strtoull(next, &next, 0);
    *registers = (struct jitsampler_registers){.pc = fields[PC], .sp = fields[SP]};
    return fields[PC] && !bears_signals(thread->id, fields);
}
