#include "libjitsampler/sigprof/handler.h"

#include <errno.h>
#include <string.h>

#include "libjitsampler/core.h"
#include "libjitsampler/cpu.h"
#include "libjitsampler/sigprof/context.h"
#include "libjitsampler/target.h"

/* A change goes to the next entry, so that a handler never reads one that is half written. */
#define HOST_ACTION_COUNT 4u

static struct sigaction host_actions[HOST_ACTION_COUNT];
static atomic_uint host_action_index;
static atomic_bool installed;

static struct sigaction host_action(void)
{
    return host_actions[atomic_load(&host_action_index)];
}

static void set_host_action(const struct sigaction *action)
{
    unsigned next = (atomic_load(&host_action_index) + 1) % HOST_ACTION_COUNT;
    host_actions[next] = *action;
    atomic_store(&host_action_index, next);
}

/* The default action would end the process, and this may be our signal with its details lost. */
static void pass_to_host(int number, siginfo_t *info, void *context)
{
    struct sigaction action = host_action();
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
        return;
    sigset_t mask = ((const ucontext_t *)context)->uc_sigmask;
    sigaddset(&mask, SAMPLE_SIGNAL);
    for (int other = 1; other < NSIG; other++)
        if (sigismember(&action.sa_mask, other) == 1)
            sigaddset(&mask, other);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (action.sa_flags & (int)SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

/* The systems' types are signed or unsigned, and some are wider than an address. */
#define AS_ADDRESSES(pc, sp, fp, link)                                                             \
    {                                                                                              \
        (uintptr_t)(pc), (uintptr_t)(sp), (uintptr_t)(fp), (uintptr_t)(link)                       \
    }
#define EXPAND(macro, ...) macro(__VA_ARGS__)

static struct jitsampler_registers registers_in(const mcontext_t *m)
{
    (void)m;
    return (struct jitsampler_registers)EXPAND(AS_ADDRESSES, REGISTERS);
}

/* qemu does not align a 32-bit x86 handler's stack as the compiler assumes. */
#ifdef __i386__
__attribute__((force_align_arg_pointer))
#endif
static void
on_sigprof(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    jitsampler_thread *thread = jsmp_current_thread();
    struct jsmp_signal signal = jsmp_identify_signal(info, thread);
    if (thread) {
        const mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
        uint64_t by_number[REGISTER_NUMBERS];
        struct jsmp_snapshot snapshot = {.registers = registers_in(machine),
                                         .by_number = number_registers(machine, by_number)};
        if (signal.expirations)
            jsmp_serve_timer(thread, signal.slot, signal.expirations, &snapshot);
        /* Also for the host's signal, into which the kernel may have merged ours. */
        jsmp_serve_requests(thread, &snapshot);
    }
    errno = saved_errno;
    if (!signal.is_ours)
        pass_to_host(number, info, context);
    errno = saved_errno;
}

int jsmp_interrupts_enable(void)
{
    struct sigaction ours = {.sa_sigaction = on_sigprof,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    /*
     * Another handler could longjmp out of a sample, and so does glibc's for cancelling a thread,
     * whose signal sigfillset() leaves out. Faults stay open for a runtime's walker.
     */
    memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
    sigdelset(&ours.sa_mask, SIGSEGV);
    sigdelset(&ours.sa_mask, SIGBUS);
    struct sigaction before;
    if (sigaction(SAMPLE_SIGNAL, NULL, &before) != 0)
        return -errno;
    /* A host that replaced our handler for a while may have put it back after we had stopped. */
    if (before.sa_sigaction != on_sigprof)
        set_host_action(&before);
    if (sigaction(SAMPLE_SIGNAL, &ours, NULL) != 0)
        return -errno;
    atomic_store(&installed, true);
    return 0;
}

void jsmp_interrupts_disable(void)
{
    atomic_store(&installed, false);
    struct sigaction present;
    if (sigaction(SAMPLE_SIGNAL, NULL, &present) != 0 || present.sa_sigaction != on_sigprof)
        return;
    /* Ignoring it discards what is pending on any thread, which the default action would kill. */
    sigaction(SAMPLE_SIGNAL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    struct sigaction before = host_action();
    sigaction(SAMPLE_SIGNAL, &before, NULL);
}

bool jsmp_exchange_host_action(const struct sigaction *action, struct sigaction *old)
{
    if (!atomic_load(&installed))
        return false;
    struct sigaction before = host_action();
    if (action)
        set_host_action(action);
    if (old)
        *old = before;
    return true;
}
