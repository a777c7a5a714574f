#include "record/attach/standstill.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_SECONDS 1u
#define REFUSED (LARGEST_JOB_RESULT + 1)

struct stopper {
    const struct running *process;
    enum held_threads which;
    ARRAY(pid_t) threads;
    bool was_refused;
};

static bool is_alive(const struct running *process, const char *thread)
{
    char *name = string_format("task/%s/root", thread);
    bool is_there = faccessat(process->proc, name, F_OK, 0) == 0;
    free(name);
    return is_there;
}

static void interrupt(void *context, const char *name)
{
    struct stopper *stopper = context;
    pid_t thread = (pid_t)strtol(name, NULL, 10);
    if (stopper->which == MAIN_THREAD && thread != stopper->process->pid)
        return;
    ARRAY_FOR_EACH(known, &stopper->threads)
        if (*known == thread)
            return;
    /* To be seized does nothing to a thread, so it is safe to check afterwards whose it is. */
    bool is_seized = ptrace(PTRACE_SEIZE, thread, NULL, NULL) == 0;
    if (thread <= 0 || !is_alive(stopper->process, name))
        return;
    if (is_seized && ptrace(PTRACE_INTERRUPT, thread, NULL, NULL) == 0)
        *ARRAY_PUSH(&stopper->threads) = thread;
    else
        stopper->was_refused |= errno != ESRCH;
}

static bool stop_threads(const struct running *process, enum held_threads which)
{
    struct stopper stopper = {.process = process, .which = which};
    for (size_t stopped = 0;;) {
        running_list_folder(process, "task", interrupt, &stopper);
        if (stopper.was_refused || stopped == stopper.threads.count)
            return !stopper.was_refused && stopped;
        /* With WNOWAIT, a signal that stopped one is still delivered when we end. */
        for (siginfo_t news; stopped < stopper.threads.count; stopped++)
            waitid(P_PID, (id_t)stopper.threads.items[stopped], &news,
                   WSTOPPED | WEXITED | WNOWAIT | __WALL);
    }
}

int standstill_run(const struct running *process, enum held_threads which,
                   int (*job)(const void *context), const void *context, struct error *error)
{
    pid_t worker = fork();
    if (worker == 0) {
        sigset_t timer;
        sigemptyset(&timer);
        sigaddset(&timer, SIGALRM);
        signal(SIGALRM, SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &timer, NULL);
        alarm(MOST_SECONDS);
        _exit(stop_threads(process, which) ? job(context) : REFUSED);
    }
    int status = 0;
    bool has_exited = worker > 0 && waitpid(worker, &status, 0) == worker && WIFEXITED(status);
    if (has_exited && WEXITSTATUS(status) != REFUSED)
        return WEXITSTATUS(status);
    if (running_check(process, error))
        error_describe(error, process->label, NO_OFFSET, "%s",
                       has_exited ? "it cannot be traced; end any debugger, or run jitdump as root"
                                  : "one of its threads is stuck in the kernel; try again");
    return -1;
}
