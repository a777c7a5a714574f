/*
 * Runtimes install a signal stack only if there is none, or free what they find. Ours is hidden.
 * It also stands in for one of the program's that is too small for a sample.
 */
#include <errno.h>
#include <sys/auxv.h>

#include "base/interpose.h"
#include "libjitsampler/preload/session.h"
#include "libjitsampler/sigprof/signal_stack.h"

#define KERNELS_FRAME_SIZE 51 /* AT_MINSIGSTKSZ */
#define USUAL_SIZE 8192u
#define HANDLERS_NEED 4096u

static _Thread_local stack_t replaced __attribute__((tls_model("initial-exec")));

static bool is_too_small(const stack_t *stack)
{
    int before = errno;
    size_t needed = getauxval(KERNELS_FRAME_SIZE) + HANDLERS_NEED;
    errno = before;
    return !(stack->ss_flags & SS_DISABLE) &&
           (stack->ss_size < USUAL_SIZE || stack->ss_size < needed);
}

INTERPOSE(int, sigaltstack, const stack_t *wanted, stack_t *before)
{
    stack_t given = wanted ? *wanted : (stack_t){0};
    int result = next_sigaltstack()(wanted, before);
    if (result == 0 && before && jsmp_signal_stack_is_ours(before))
        *before = replaced.ss_size ? (stack_t){.ss_sp = replaced.ss_sp,
                                               .ss_flags = before->ss_flags,
                                               .ss_size = replaced.ss_size}
                                   : (stack_t){.ss_flags = SS_DISABLE};
    if (result != 0 || !wanted)
        return result;
    replaced = session_is_wanted() && is_too_small(&given) ? given : (stack_t){0};
    if (session_takes_threads())
        jsmp_signal_stack_install(replaced.ss_size);
    return 0;
}
