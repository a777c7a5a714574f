/* The clock, this process's name and mappings, and a worker's priority. */
#include <errno.h>
#include <libproc.h>
#include <mach/mach.h>
#include <mach/mach_time.h>
#include <stdlib.h>
#include <unistd.h>

#include "libjitsampler/core.h"
#include "libjitsampler/posix/posix.h"
#include "perfdata/layout.h"

#define TICK_COMPUTATION (100 * MICROSECOND)
#define TICK_CONSTRAINT MILLISECOND

uint64_t jsmp_now(void)
{
    return clock_gettime_nsec_np(CLOCK_UPTIME_RAW);
}

int jsmp_condition_init(pthread_cond_t *condition)
{
    return pthread_cond_init(condition, NULL);
}

int jsmp_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline)
{
    uint64_t now = jsmp_now();
    if (deadline <= now)
        return ETIMEDOUT;
    struct timespec delay = to_timespec(deadline - now);
    return pthread_cond_timedwait_relative_np(condition, mutex, &delay);
}

void jsmp_process_name(char name[THREAD_NAME_SIZE])
{
    if (getprogname())
        jsmp_copy_name(name, THREAD_NAME_SIZE, getprogname());
}

/* Only a real-time thread's timers are not merged with others, which costs a quarter of a wait. */
static bool become_real_time(void)
{
    mach_timebase_info_data_t base;
    if (mach_timebase_info(&base) != KERN_SUCCESS)
        return false;
    thread_time_constraint_policy_data_t policy = {
        .computation = (uint32_t)(TICK_COMPUTATION * base.denom / base.numer),
        .constraint = (uint32_t)(TICK_CONSTRAINT * base.denom / base.numer),
        .preemptible = TRUE,
    };
    return thread_policy_set(pthread_mach_thread_np(pthread_self()), THREAD_TIME_CONSTRAINT_POLICY,
                             (thread_policy_t)&policy,
                             THREAD_TIME_CONSTRAINT_POLICY_COUNT) == KERN_SUCCESS;
}

void jsmp_worker_settle_in(const char *name, bool punctual)
{
    pthread_setname_np(name);
    if (punctual && !become_real_time())
        pthread_set_qos_class_self_np(QOS_CLASS_USER_INTERACTIVE, 0);
}

/* The system's libraries share one region with no file, which must not pass for JIT code. */
static struct jsmp_mapping describe(const struct proc_regionwithpathinfo *found)
{
    const struct proc_regioninfo *region = &found->prp_prinfo;
    bool system = region->pri_flags & PROC_REGION_SUBMAP;
    uint32_t allowed = system ? VM_PROT_READ | VM_PROT_EXECUTE : region->pri_protection;
    return (struct jsmp_mapping){
        .start = region->pri_address,
        .end = region->pri_address + region->pri_size,
        .file_offset = region->pri_offset,
        .inode = found->prp_vip.vip_vi.vi_stat.vst_ino,
        .protection = (allowed & VM_PROT_READ ? PERFDATA_PROT_READ : 0) |
                      (allowed & VM_PROT_WRITE ? PERFDATA_PROT_WRITE : 0) |
                      (allowed & VM_PROT_EXECUTE ? PERFDATA_PROT_EXEC : 0),
        .shared = region->pri_flags & PROC_REGION_SHARED,
        .path = system ? "[shared cache]" : found->prp_vip.vip_path,
    };
}

/* Asked about an address, the kernel describes the first region that ends above it. */
int jsmp_scan_mappings(jsmp_mapping_visitor *visit, void *context)
{
    uint64_t address = 0;
    for (;;) {
        struct proc_regionwithpathinfo found = {0};
        if (proc_pidinfo(getpid(), PROC_PIDREGIONPATHINFO, address, &found, sizeof found) !=
            (int)sizeof found)
            return address ? 0 : -EIO;
        struct jsmp_mapping mapping = describe(&found);
        if (mapping.end <= address)
            return 0;
        visit(context, &mapping);
        address = mapping.end;
    }
}
