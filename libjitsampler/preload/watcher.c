#include "libjitsampler/preload/watcher.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libjitsampler/cpu.h"
#include "perfdata/layout.h"

/* The most stack that the C library uses between a wrapper and its system call. */
#define LIBRARY_FRAMES 1024u

static bool read_about(const jitsampler_thread *thread, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%u/%s", (unsigned)thread->id, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, size);
    close(fd);
    text[length > 0 ? length - 1 : 0] = 0; /* the newline */
    return length > 0;
}

static bool read_name(const jitsampler_thread *thread, char name[THREAD_NAME_SIZE])
{
    char text[THREAD_NAME_SIZE];
    if (!read_about(thread, "comm", text, sizeof text))
        return false;
    jsmp_copy_name(name, THREAD_NAME_SIZE, text);
    return true;
}

/* Anyone may read this, even of a process that has changed user. */
static bool is_asleep(const jitsampler_thread *thread)
{
    char text[64];
    if (!read_about(thread, "stat", text, sizeof text))
        return thread->call.frame != 0;
    const char *name_end = strrchr(text, ')');
    return name_end && strncmp(name_end, ") R", 3) != 0;
}

static uint64_t count_sleeps(const jitsampler_thread *thread)
{
    static const char label[] = "\nvoluntary_ctxt_switches:";
    static char text[8192]; /* the registry lock guards it */
    const char *line = read_about(thread, "status", text, sizeof text) ? strstr(text, label) : NULL;
    return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

/* A signal handler may have jumped out of the call. */
static bool has_its_frame(const jitsampler_thread *thread, const struct jsmp_call *call)
{
    uintptr_t slot = call->frame + (uintptr_t)(intptr_t)cpu.return_offset * sizeof slot;
    if (cpu.chain != CHAIN_FROM_FP ||
        slot - atomic_load(&thread->own_stack.lowest) >= atomic_load(&thread->own_stack.size))
        return true;
    return plain_code_address(*(const volatile uintptr_t *)slot) == call->return_address;
}

/* A signal handler may also be waiting on top of it. */
static bool is_in_call(const jitsampler_thread *thread, const struct jsmp_call *call, uint64_t sp)
{
    return sp && call->frame >= sp && call->frame - sp <= LIBRARY_FRAMES &&
           has_its_frame(thread, call);
}

static bool find_call(const jitsampler_thread *thread, struct jitsampler_registers *registers)
{
    struct jsmp_call call = thread->call;
    *registers = call.registers;
    return call.frame && has_its_frame(thread, &call);
}

/* The kernel says "running", or gives a system call's number and arguments, then sp and pc. */
static bool find_wait(const jitsampler_thread *thread, struct jitsampler_registers *registers)
{
    struct jsmp_call call = thread->call;
    char text[256];
    if (!read_about(thread, "syscall", text, sizeof text)) {
        if (call.frame)
            *registers = call.registers;
        return is_asleep(thread);
    }
    for (char *next = text; (next = strchr(next, ' ')) != NULL;) {
        registers->sp = registers->pc;
        registers->pc = strtoull(next + 1, &next, 0);
    }
    registers->fp = PERFDATA_UNKNOWN_FP;
    if (is_in_call(thread, &call, registers->sp))
        *registers = call.registers;
    return strcmp(text, "running") != 0;
}

const struct jsmp_watcher watcher_of_proc = {find_wait, find_call, count_sleeps, read_name};
