#include "libjitsampler/target.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libjitsampler/core.h"
#include "libjitsampler/posix/posix.h"
#include "libjitsampler/sigprof/handler.h"
#include "libjitsampler/sigprof/signal_stack.h"

/* The kernel keeps other mappings at least this far from the top of the main stack. */
#define MAIN_STACK_RESERVE (128u << 20)
#define NEAR_THE_ARGUMENTS (1u << 20)
/* With these bits of its id clear, a CPU clock counts the ticks that found the thread running. */
#define CPU_CLOCK_KIND 3

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

struct jsmp_target {
    pid_t process;
    clockid_t cpu_clock;
    timer_t timers[JITSAMPLER_MAX_SAMPLERS];
};

/* Our signals carry one of these addresses: a slot's for its timer, or the last for a request. */
static char signal_tags[JITSAMPLER_MAX_SAMPLERS + 1];

struct jsmp_signal jsmp_identify_signal(const siginfo_t *info, jitsampler_thread *thread)
{
    /* Past the user's limit on queued signals, the kernel delivers ours with no details. */
    if (thread && info->si_code == SI_USER && info->si_pid == 0)
        return (struct jsmp_signal){.is_ours = true};
    uintptr_t tag = (uintptr_t)info->si_value.sival_ptr - (uintptr_t)signal_tags;
    if (info->si_code >= 0 || tag > JITSAMPLER_MAX_SAMPLERS)
        return (struct jsmp_signal){.is_ours = false};
    if (tag == JITSAMPLER_MAX_SAMPLERS)
        return (struct jsmp_signal){.is_ours = true};
    return (struct jsmp_signal){true, 1 + (unsigned)info->si_overrun, (unsigned)tag};
}

/* C libraries give the main stack as it is now, or as it could become with no limit. */
static size_t main_stack_size(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur > MAIN_STACK_RESERVE)
        return MAIN_STACK_RESERVE;
    return (size_t)limit.rlim_cur;
}

static void find_stack(jitsampler_thread *thread)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    void *lowest;
    size_t size;
    if (pthread_attr_getstack(&attributes, &lowest, &size) == 0) {
        uintptr_t top = (uintptr_t)lowest + size;
        /* After fork() the main thread may be on any stack. The first has the arguments on top. */
        uintptr_t arguments = (uintptr_t)getauxval(AT_RANDOM);
        uintptr_t distance = arguments > top ? arguments - top : top - arguments;
        if (distance < NEAR_THE_ARGUMENTS && thread->id == jsmp_process_id()) {
            /* The environment lies above, and must stay out of copies of the stack. */
            size_t above = top > arguments ? top - arguments : 0;
            size = main_stack_size() - above;
            top -= above;
        }
        atomic_store(&thread->own_stack.lowest, top - size);
        atomic_store(&thread->own_stack.size, size);
    }
    pthread_attr_destroy(&attributes);
}

void jsmp_target_renew(jitsampler_thread *thread)
{
    thread->id = (uint32_t)syscall(SYS_gettid);
    thread->target->process = getpid();
    pthread_getcpuclockid(pthread_self(), &thread->target->cpu_clock);
}

int jsmp_target_open(jitsampler_thread *thread)
{
    thread->target = calloc(1, sizeof *thread->target);
    if (!thread->target)
        return -ENOMEM;
    jsmp_target_renew(thread);
    find_stack(thread);
    jsmp_signal_stack_provide();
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

uint64_t jsmp_target_tick_time(const jitsampler_thread *thread)
{
    return read_clock(thread->target->cpu_clock & ~CPU_CLOCK_KIND);
}

uint64_t jsmp_cpu_time_step(void)
{
    struct timespec tick = to_timespec(10 * MILLISECOND);
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return (uint64_t)tick.tv_nsec;
}

/*
 * A thread may go to sleep while a signal from the ticker is on its way, and the call would fail.
 * A CPU timer's signal is raised only as the thread returns from the kernel.
 */
bool jsmp_target_is_running(const jitsampler_thread *thread, uint64_t cpu_time)
{
    (void)thread, (void)cpu_time;
    return false;
}

/*
 * exec() discards a pending timer's signal, unless that has lost its details. Any other would kill
 * the new program.
 */
bool jsmp_target_interrupt(jitsampler_thread *thread)
{
    siginfo_t info;
    memset(&info, 0, sizeof info);
    info.si_signo = SAMPLE_SIGNAL;
    info.si_code = SI_TIMER;
    info.si_value.sival_ptr = &signal_tags[JITSAMPLER_MAX_SAMPLERS];
    return syscall(SYS_rt_tgsigqueueinfo, thread->target->process, thread->id, SAMPLE_SIGNAL,
                   &info) == 0;
}

bool jsmp_target_start_timer(jitsampler_thread *thread, unsigned slot, bool wall_clock,
                             uint64_t period)
{
    if (!wall_clock)
        period = CPU_TIMER_INTERVAL;
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = SAMPLE_SIGNAL,
        .sigev_value.sival_ptr = &signal_tags[slot],
    };
    event.sigev_notify_thread_id = (pid_t)thread->id;
    timer_t *timer = &thread->target->timers[slot];
    if (timer_create(wall_clock ? CLOCK_MONOTONIC : thread->target->cpu_clock, &event, timer) != 0)
        return false;
    /* A first delay at random gives a thread that lives for less than a period its fair chance. */
    uint64_t delay = 1 + (jsmp_now() * UINT64_C(0x9e3779b97f4a7c15) >> 32) % period;
    struct itimerspec schedule = {.it_interval = to_timespec(period),
                                  .it_value = to_timespec(delay)};
    if (timer_settime(*timer, 0, &schedule, NULL) == 0)
        return true;
    timer_delete(*timer);
    return false;
}

void jsmp_target_stop_timer(jitsampler_thread *thread, unsigned slot)
{
    timer_delete(thread->target->timers[slot]);
}

bool jsmp_target_recheck_name(char name[THREAD_NAME_SIZE])
{
    return prctl(PR_GET_NAME, name) == 0;
}
