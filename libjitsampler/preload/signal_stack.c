#include "libjitsampler/preload/signal_stack.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/interpose.h"

/* The host's handlers that ask for a signal stack run here too. Unused pages cost nothing. */
#define STACK_SIZE (256u << 10)
#define GUARD_SIZE (64u << 10) /* whole pages, on any CPU */

static const stack_t no_stack = {.ss_flags = SS_DISABLE};
static _Thread_local __attribute__((tls_model("initial-exec"))) stack_t ours;

static bool exchange(const stack_t *wanted, stack_t *before)
{
    return syscall(SYS_sigaltstack, wanted, before) == 0;
}

static bool is_ours(const stack_t *stack)
{
    return ours.ss_sp && stack->ss_sp == ours.ss_sp;
}

static void install_if_none(void)
{
    stack_t present = {0};
    if (ours.ss_sp && exchange(NULL, &present) && present.ss_flags & SS_DISABLE)
        exchange(&ours, NULL);
}

void signal_stack_provide(void)
{
    int saved_errno = errno;
    char *guard = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (guard != MAP_FAILED) {
        mprotect(guard, GUARD_SIZE, PROT_NONE);
        ours = (stack_t){.ss_sp = guard + GUARD_SIZE, .ss_size = STACK_SIZE};
        install_if_none();
    }
    errno = saved_errno;
}

void signal_stack_release(void)
{
    stack_t present = {0};
    if (!ours.ss_sp || !exchange(NULL, &present) ||
        (is_ours(&present) && !exchange(&no_stack, NULL)))
        return;
    munmap((char *)ours.ss_sp - GUARD_SIZE, GUARD_SIZE + STACK_SIZE);
    ours.ss_sp = NULL;
}

/* Runtimes install a stack only if there is none, or free what they find. So ours is not shown. */
INTERPOSE(int, sigaltstack, const stack_t *wanted, stack_t *before)
{
    int result = next_sigaltstack()(wanted, before);
    if (result == 0 && before && is_ours(before))
        *before = no_stack;
    if (result == 0 && wanted)
        install_if_none();
    return result;
}
