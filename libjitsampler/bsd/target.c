#include "libjitsampler/target.h"

#include <errno.h>
#include <stdlib.h>

#include "libjitsampler/bsd/bsd.h"
#include "libjitsampler/core.h"
#include "libjitsampler/posix/posix.h"
#include "libjitsampler/sigprof/handler.h"
#include "libjitsampler/sigprof/signal_stack.h"
#include "perfdata/layout.h"

#define KERNEL_TICK (10 * MILLISECOND)

struct jsmp_target {
    pthread_t thread;
    clockid_t cpu_clock;
    atomic_bool signalled; /* pthread_kill() cannot mark a signal as ours */
};

struct jsmp_signal jsmp_identify_signal(const siginfo_t *info, jitsampler_thread *thread)
{
    return (struct jsmp_signal){.is_ours = thread && info->si_code == SI_LWP &&
                                           atomic_exchange(&thread->target->signalled, false)};
}

bool jsmp_target_interrupt(jitsampler_thread *thread)
{
    atomic_store(&thread->target->signalled, true);
    return pthread_kill(thread->target->thread, SIGPROF) == 0;
}

void jsmp_target_renew(jitsampler_thread *thread)
{
    thread->id = jsmp_own_thread_id();
    thread->target->thread = pthread_self();
    pthread_getcpuclockid(pthread_self(), &thread->target->cpu_clock);
}

static void find_stack(jitsampler_thread *thread)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return;
    void *lowest;
    size_t size;
    if (pthread_attr_get_np(pthread_self(), &attributes) == 0 &&
        pthread_attr_getstack(&attributes, &lowest, &size) == 0) {
        atomic_store(&thread->own_stack.lowest, (uintptr_t)lowest);
        atomic_store(&thread->own_stack.size, size);
    }
    pthread_attr_destroy(&attributes);
}

int jsmp_target_open(jitsampler_thread *thread)
{
    thread->target = calloc(1, sizeof *thread->target);
    if (!thread->target)
        return -ENOMEM;
    jsmp_target_renew(thread);
    find_stack(thread);
    jsmp_signal_stack_provide();
    char name[SYSTEM_THREAD_NAME_SIZE];
    if (pthread_getname_np(pthread_self(), name, sizeof name) == 0)
        jsmp_copy_name(thread->name, sizeof thread->name, name);
    return 0;
}

void jsmp_target_close(jitsampler_thread *thread)
{
    free(thread->target);
}

uint64_t jsmp_target_cpu_time(const jitsampler_thread *thread)
{
    return read_clock(thread->target->cpu_clock);
}

uint64_t jsmp_cpu_time_step(void)
{
    return KERNEL_TICK;
}

bool jsmp_target_is_running(const jitsampler_thread *thread, uint64_t cpu_time)
{
    (void)cpu_time;
    return jsmp_is_runnable(thread->id);
}

void jsmp_process_name(char name[THREAD_NAME_SIZE])
{
    if (getprogname())
        jsmp_copy_name(name, THREAD_NAME_SIZE, getprogname());
}

/* A higher priority needs privileges here. */
void jsmp_worker_settle_in(const char *name, bool punctual)
{
    (void)name, (void)punctual;
}

void *jsmp_read_sysctl(const int *name, unsigned length, size_t *size)
{
    if (sysctl(name, length, NULL, size, NULL, 0) != 0)
        return NULL;
    *size += *size / 2;
    void *bytes = malloc(*size);
    if (bytes && sysctl(name, length, bytes, size, NULL, 0) == 0)
        return bytes;
    free(bytes);
    return NULL;
}

void jsmp_visit_entry(const struct kinfo_vmentry *entry, jsmp_mapping_visitor *visit, void *context)
{
    struct jsmp_mapping mapping = {
        .start = entry->kve_start,
        .end = entry->kve_end,
        .file_offset = entry->kve_offset,
        .inode = entry->kve_vn_fileid,
        .protection = (entry->kve_protection & KVME_PROT_READ ? PERFDATA_PROT_READ : 0) |
                      (entry->kve_protection & KVME_PROT_WRITE ? PERFDATA_PROT_WRITE : 0) |
                      (entry->kve_protection & KVME_PROT_EXEC ? PERFDATA_PROT_EXEC : 0),
        .path = entry->kve_path,
    };
    visit(context, &mapping);
}
