/* Has the system tell the registry when a thread ends or the process forks. */
#include <stdlib.h>

#include "libjitsampler/core.h"
#include "libjitsampler/posix/posix.h"

static int init_result;

static void on_thread_exit(void *thread)
{
    /* The host cannot tell that we hold a lock here, and its handlers may call exit() or exec(). */
    sigset_t before = jsmp_block_signals();
    jsmp_remove_thread(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void init_once(void)
{
    /* We allocate under our locks, so any fork handlers of the allocator's must come first. */
    void *volatile first_allocation = malloc(1);
    free(first_allocation);
    init_result = jsmp_current_thread_init(on_thread_exit);
    if (!init_result)
        init_result = jsmp_reasons_init();
    if (!init_result)
        init_result =
            -pthread_atfork(jsmp_before_fork, jsmp_after_fork_in_parent, jsmp_after_fork_in_child);
}

int jsmp_system_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_once);
    return init_result;
}

/*
 * At load time, because fork() runs the earliest handlers last: ours must lock after any that the
 * host has for a lock under which it calls us.
 */
__attribute__((constructor(102))) static void init_early(void)
{
    jsmp_system_init();
}
