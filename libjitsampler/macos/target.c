/* Interrupts by suspending a thread through Mach. */
#include "libjitsampler/target.h"

#include <errno.h>
#include <mach/mach.h>
#include <pthread.h>
#include <stdlib.h>

#include "libjitsampler/core.h"
#include "libjitsampler/posix/posix.h"

#if defined(__x86_64__)
typedef x86_thread_state64_t cpu_state;
#define STATE_FLAVOR x86_THREAD_STATE64
#define REGISTERS state.__rip, state.__rsp, state.__rbp, 0
#elif defined(__aarch64__)
typedef arm_thread_state64_t cpu_state;
#define STATE_FLAVOR ARM_THREAD_STATE64
#define REGISTERS                                                                                  \
    arm_thread_state64_get_pc(state), arm_thread_state64_get_sp(state),                            \
        arm_thread_state64_get_fp(state), arm_thread_state64_get_lr(state)
#endif

/* The time of a thread that is running on another CPU may lag by a scheduler's quantum. */
#define QUANTUM (10 * MILLISECOND)

struct jsmp_target {
    mach_port_t port;
};

static bool read_registers(mach_port_t port, struct jitsampler_registers *registers)
{
    cpu_state state;
    mach_msg_type_number_t count = sizeof state / sizeof(natural_t);
    if (thread_get_state(port, STATE_FLAVOR, (thread_state_t)&state, &count) != KERN_SUCCESS)
        return false;
    *registers = (struct jitsampler_registers){REGISTERS};
    return true;
}

/*
 * The first call of a function may bind its symbol, under a lock that a suspended thread could
 * hold. So the functions that are called during a suspension are called once beforehand.
 */
int jsmp_interrupts_enable(void)
{
    struct jitsampler_registers unused;
    read_registers(MACH_PORT_NULL, &unused);
    thread_resume(MACH_PORT_NULL);
    jsmp_now();
    return 0;
}

void jsmp_interrupts_disable(void)
{
}

void jsmp_target_renew(jitsampler_thread *thread)
{
    uint64_t id = 0;
    pthread_threadid_np(NULL, &id);
    thread->id = (uint32_t)id & INT32_MAX; /* perf's ids are signed */
    thread->target->port = pthread_mach_thread_np(pthread_self());
}

int jsmp_target_open(jitsampler_thread *thread)
{
    thread->target = malloc(sizeof *thread->target);
    if (!thread->target)
        return -ENOMEM;
    jsmp_target_renew(thread);
    size_t size = pthread_get_stacksize_np(pthread_self());
    atomic_store(&thread->own_stack.lowest,
                 (uintptr_t)pthread_get_stackaddr_np(pthread_self()) - size);
    atomic_store(&thread->own_stack.size, size);
    char name[SYSTEM_THREAD_NAME_SIZE];
    if (pthread_getname_np(pthread_self(), name, sizeof name) == 0)
        jsmp_copy_name(thread->name, sizeof thread->name, name);
    return 0;
}

void jsmp_target_close(jitsampler_thread *thread)
{
    free(thread->target);
}

static bool read_info(const jitsampler_thread *thread, thread_basic_info_data_t *info)
{
    mach_msg_type_number_t count = THREAD_BASIC_INFO_COUNT;
    return thread_info(thread->target->port, THREAD_BASIC_INFO, (thread_info_t)info, &count) ==
           KERN_SUCCESS;
}

static uint64_t from_time_value(time_value_t time)
{
    return (uint64_t)time.seconds * SECOND + (uint64_t)time.microseconds * MICROSECOND;
}

uint64_t jsmp_target_cpu_time(const jitsampler_thread *thread)
{
    thread_basic_info_data_t info;
    if (!read_info(thread, &info))
        return 0;
    return from_time_value(info.user_time) + from_time_value(info.system_time);
}

uint64_t jsmp_cpu_time_step(void)
{
    return QUANTUM;
}

bool jsmp_target_is_running(const jitsampler_thread *thread, uint64_t cpu_time)
{
    (void)cpu_time;
    thread_basic_info_data_t info;
    return read_info(thread, &info) && info.run_state == TH_STATE_RUNNING;
}

bool jsmp_target_interrupt(jitsampler_thread *thread)
{
    mach_port_t port = thread->target->port;
    if (thread_suspend(port) != KERN_SUCCESS)
        return false;
    struct jitsampler_registers registers;
    if (!read_registers(port, &registers))
        registers = (struct jitsampler_registers){0};
    jsmp_serve_requests(thread, &(struct jsmp_snapshot){.registers = registers});
    thread_resume(port);
    return true;
}
