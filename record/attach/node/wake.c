#include "record/attach/node/wake.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "record/attach/reach.h"
#include "record/attach/standstill.h"

#define NO_CALL (-1)

/* Node makes these again by itself. */
static const long repeated_calls[] = {
    NO_CALL,        SYS_futex, SYS_epoll_pwait, SYS_restart_syscall,
#ifdef SYS_epoll_wait
    SYS_epoll_wait,
#endif
};

static bool can_be_interrupted(const struct running *process)
{
    char *state = running_read(process, "syscall", NULL);
    bool is_safe = state && text_starts_with(state, "running");
    for (size_t i = 0; state && i < LENGTH_OF(repeated_calls); i++)
        is_safe |= strtol(state, NULL, 10) == repeated_calls[i];
    free(state);
    return is_safe;
}

/* While the main thread is held, it cannot begin a call, change its handler or lose its pid. */
static int signal_if_safe(const void *context)
{
    const struct running *process = context;
    return can_be_interrupted(process) && running_handles(process, SIGUSR1) &&
           syscall(SYS_tgkill, process->pid, process->pid, SIGUSR1) == 0;
}

enum entry node_wake(const struct running *process, struct error *error)
{
    struct deadline deadline = deadline_in(PATIENCE_MS);
    do {
        int was_sent = can_be_interrupted(process)
                           ? standstill_run(process, MAIN_THREAD, signal_if_safe, process, error)
                           : 0;
        if (was_sent > 0)
            return ENTRY_MADE;
        if (was_sent < 0)
            return running_check(process, error) ? ENTRY_REFUSED : ENTRY_FAILED;
    } while (reach_pause(process, deadline, error));
    if (running_check(process, error))
        error_describe(error, process->label, NO_OFFSET,
                       "its main thread is blocked in a call that a signal would break, so none "
                       "was sent; try again, or record it without --inspector");
    return ENTRY_FAILED;
}
