/*
 * Keeps our signal out of the program's waits. It is taken out of the sets that the program blocks
 * or waits for. In wall-clock mode the common waits also note their caller's registers, since /proc
 * gives only a waiting thread's pc and sp.
 */
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/interpose.h"
#include "libjitsampler/core.h"
#include "libjitsampler/cpu.h"
#include "libjitsampler/preload/calls.h"
#include "libjitsampler/preload/session.h"
#include "libjitsampler/sigprof/handler.h"

/* How to pass on the set of signals that is one of a call's arguments. */
enum set_use {
    NO_SET,
    WITHOUT_OURS, /* the call waits for these */
    WITH_OURS,    /* it blocks these while it waits */
};

static long call(any_function *function, const long *words)
{
    if (function)
        return function(words[0], words[1], words[2], words[3], words[4], words[5], words[6]);
    errno = ENOSYS;
    return -1;
}

static any_function *real_syscall(void);

/* The sampler's own calls of pthread_sigmask() come here, past the one below. */
int set_mask(int how, const sigset_t *set, sigset_t *old) __asm__("__wrap_pthread_sigmask");

int set_mask(int how, const sigset_t *set, sigset_t *old)
{
    if (old)
        sigemptyset(old);
    long result =
        real_syscall()(SYS_rt_sigprocmask, how, (long)set, (long)old, KERNEL_SET_SIZE, 0, 0);
    return result ? errno : 0;
}

static void replace_set(long *argument, enum set_use use, sigset_t *copy)
{
    if (use == NO_SET || !*argument || !session_is_wanted())
        return;
    sigemptyset(copy);
    memcpy(copy, (const void *)*argument, KERNEL_SET_SIZE);
    if (use == WITHOUT_OURS)
        sigdelset(copy, SAMPLE_SIGNAL);
    else
        sigaddset(copy, SAMPLE_SIGNAL);
    *argument = (long)copy;
}

/*
 * Makes a sample show `function` as just entered from the wrapper's caller. The walker of frame
 * pointers would miss the caller of such a function, so it starts in the wrapper's frame.
 */
static struct jsmp_call describe_call(const jitsampler_thread *thread, any_function *function,
                                      void *frame, void *return_address, uintptr_t callers_sp)
{
    struct jsmp_call made = {
        .registers = {(uintptr_t)function, (uintptr_t)frame, (uintptr_t)frame, 0},
        .frame = (uintptr_t)frame,
        .return_address = plain_code_address((uintptr_t)return_address),
    };
    if (!session_copies_stacks())
        return made;
    made.registers.sp = callers_sp - (cpu.link_number ? 0 : sizeof return_address);
    made.registers.fp = cpu.chain == CHAIN_FROM_FP
                            ? *(const uintptr_t *)frame
                            : jsmp_caller_registers(thread, frame, return_address).fp;
    made.registers.link = made.return_address;
    return made;
}

/* Inlined, so that the frame is the wrapper's. */
__attribute__((always_inline)) static inline long call_noted(any_function *function,
                                                             const long *words)
{
    jitsampler_thread *thread = session_counts_wall_time() ? jsmp_current_thread() : NULL;
    if (!thread)
        return call(function, words);
    thread->call =
        describe_call(thread, function, __builtin_frame_address(0), __builtin_return_address(0),
                      (uintptr_t)__builtin_dwarf_cfa() - CFA_ABOVE_SP);
    long result = call(function, words);
    thread->call.frame = 0;
    return result;
}

#define WAIT_WITH_SET(name, use, position)                                                         \
    INTERPOSE(long, name, WORDS)                                                                   \
    {                                                                                              \
        long words[WORD_COUNT] = {a, b, c, d, e, f, g};                                            \
        sigset_t copy;                                                                             \
        replace_set(&words[position], use, &copy);                                                 \
        return call_noted(next_##name(), words);                                                   \
    }

/* Outside wall-clock mode this is a jump, and leaves no frame in the program's stacks. */
#define WAIT(name)                                                                                 \
    static long noted_##name(WORDS);                                                               \
    INTERPOSE(long, name, WORDS)                                                                   \
    {                                                                                              \
        any_function *next = next_##name();                                                        \
        return (next && !session_counts_wall_time() ? next : noted_##name)(a, b, c, d, e, f, g);   \
    }                                                                                              \
    static long noted_##name(WORDS)                                                                \
    {                                                                                              \
        long words[WORD_COUNT] = {a, b, c, d, e, f, g};                                            \
        return call_noted(next_##name(), words);                                                   \
    }

/* clang-format off */
WAIT(sleep) WAIT(usleep) WAIT(nanosleep) WAIT(clock_nanosleep) WAIT(thrd_sleep) WAIT(pause)
WAIT(poll) WAIT(__poll_chk) WAIT(select) WAIT(epoll_wait) WAIT(aio_suspend) WAIT(aio_suspend64)
WAIT(sem_wait) WAIT(sem_timedwait) WAIT(sem_clockwait) WAIT(semop) WAIT(semtimedop)
WAIT(msgrcv) WAIT(msgsnd) WAIT(tcdrain) WAIT(sigpause) WAIT(__xpg_sigpause)
WAIT(accept) WAIT(accept4) WAIT(connect) WAIT(splice) WAIT(sendfile) WAIT(sendfile64)
WAIT(read) WAIT(__read_chk) WAIT(readv) WAIT(write) WAIT(writev) WAIT(getrandom)
WAIT(recv) WAIT(__recv_chk) WAIT(recvfrom) WAIT(__recvfrom_chk) WAIT(recvmsg) WAIT(recvmmsg)
WAIT(send) WAIT(sendto) WAIT(sendmsg) WAIT(sendmmsg)

WAIT_WITH_SET(sigwait, WITHOUT_OURS, 0)
WAIT_WITH_SET(sigwaitinfo, WITHOUT_OURS, 0)
WAIT_WITH_SET(sigtimedwait, WITHOUT_OURS, 0)
WAIT_WITH_SET(signalfd, WITHOUT_OURS, 1)
WAIT_WITH_SET(sigsuspend, WITH_OURS, 0)
WAIT_WITH_SET(ppoll, WITH_OURS, 3)
WAIT_WITH_SET(__ppoll_chk, WITH_OURS, 3)
WAIT_WITH_SET(pselect, WITH_OURS, 5)
WAIT_WITH_SET(epoll_pwait, WITH_OURS, 4)
WAIT_WITH_SET(epoll_pwait2, WITH_OURS, 4)
    /* clang-format on */

    /* The waits that runtimes make by number. */
    static const struct numbered_wait {
    long number;
    enum set_use use;
    unsigned position; /* of the set, counting the number */
} numbered_waits[] = {
#ifdef SYS_futex
    {SYS_futex, NO_SET, 0},
    {SYS_nanosleep, NO_SET, 0},
    {SYS_clock_nanosleep, NO_SET, 0},
    {SYS_io_getevents, NO_SET, 0},
    {SYS_pselect6, NO_SET, 0},
    {SYS_ppoll, WITH_OURS, 4},
    {SYS_rt_sigtimedwait, WITHOUT_OURS, 1},
#endif
#ifdef SYS_poll
    {SYS_poll, NO_SET, 0},
    {SYS_epoll_wait, NO_SET, 0},
    {SYS_pause, NO_SET, 0},
#endif
#ifdef SYS_select
    {SYS_select, NO_SET, 0},
#endif
#ifdef SYS_io_uring_enter
    {SYS_io_uring_enter, NO_SET, 0},
#endif
#ifdef SYS_epoll_pwait2
    {SYS_epoll_pwait2, WITH_OURS, 5},
#endif
    {SYS_read, NO_SET, 0},
    {SYS_write, NO_SET, 0},
    {SYS_recvfrom, NO_SET, 0},
    {SYS_recvmsg, NO_SET, 0},
    {SYS_accept4, NO_SET, 0},
    {SYS_epoll_pwait, WITH_OURS, 5},
    {SYS_rt_sigsuspend, WITH_OURS, 1},
    {SYS_signalfd4, WITHOUT_OURS, 2},
};

static const struct numbered_wait *find_numbered_wait(long number)
{
    for (size_t i = 0; i < sizeof numbered_waits / sizeof *numbered_waits; i++)
        if (numbered_waits[i].number == number)
            return &numbered_waits[i];
    return NULL;
}

__attribute__((noinline)) static long noted_syscall(WORDS)
{
    const struct numbered_wait *wait = find_numbered_wait(a);
    long words[WORD_COUNT] = {a, b, c, d, e, f, g};
    sigset_t copy;
    replace_set(&words[wait->position], wait->use, &copy);
    return call_noted(real_syscall(), words);
}

INTERPOSE(long, syscall, WORDS)
{
    if (call_matters(a))
        return call_make(next_syscall(), a, b, c, d, e, f, g);
    const struct numbered_wait *wait = find_numbered_wait(a);
    bool matters = wait && (wait->use != NO_SET || session_counts_wall_time());
    return (matters ? noted_syscall : next_syscall())(a, b, c, d, e, f, g);
}

static any_function *real_syscall(void)
{
    return next_syscall();
}

/* A thread that blocks every signal is still sampled. */
static int change_mask(int (*next)(int, const sigset_t *, sigset_t *), int how, const sigset_t *set,
                       sigset_t *old)
{
    long argument = (long)set;
    sigset_t copy;
    replace_set(&argument, how == SIG_UNBLOCK ? WITH_OURS : WITHOUT_OURS, &copy);
    return next(how, (const sigset_t *)argument, old);
}

INTERPOSE(int, sigprocmask, int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(next_sigprocmask(), how, set, old);
}

INTERPOSE(int, pthread_sigmask, int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(next_pthread_sigmask(), how, set, old);
}
