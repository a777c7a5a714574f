#include "record/child.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agents/collector/preloads.h"
#include "record/stop_signals.h"

static sigset_t awaited_signal_set(void)
{
    sigset_t set = stop_signal_set();
    sigaddset(&set, SIGCHLD);
    return set;
}

static int shell_status(int status)
{
    return WIFSIGNALED(status) ? STATUS_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

int wait_for_process(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return shell_status(status);
}

static _Noreturn void become_command(int channel, char **command)
{
    char go;
    if (read(channel, &go, 1) == 1) {
        struct preload_change change = preloads_plan(command[0], true, environ);
        if (change.room)
            environ = preloads_change(change, command[0], environ, memory_zeroed(change.room, 1));
        execvp(command[0], command);
        int code = errno;
        send(channel, &code, sizeof code, MSG_NOSIGNAL);
    }
    _exit(STATUS_NOT_FOUND);
}

bool child_prepare(struct child *child, char **command, const struct environment *for_runtimes,
                   const struct environment *for_recorder, struct error *error)
{
    /* While this is ignored, children cannot be waited for. */
    signal(SIGCHLD, SIG_DFL);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL_SYSTEM(error, command[0], "start it");
    *child = (struct child){.pid = fork(), .channel = ends[0]};
    if (child->pid == 0) {
        stop_signals_drop_handlers();
        close(ends[0]);
        environment_apply(for_runtimes);
        environment_apply(for_recorder);
        become_command(ends[1], command);
    }
    bool started = child->pid > 0 || FAIL_SYSTEM(error, command[0], "start it");
    close(ends[1]);
    if (!started)
        close(ends[0]);
    return started;
}

void child_cancel(struct child *child)
{
    close(child->channel);
    wait_for_process(child->pid);
}

int child_start(struct child *child, const char *name, struct error *error)
{
    sigset_t held = awaited_signal_set();
    sigprocmask(SIG_BLOCK, &held, &child->mask_before);
    int code = 0;
    send(child->channel, "", 1, MSG_NOSIGNAL);
    bool failed = read(child->channel, &code, sizeof code) == sizeof code;
    close(child->channel);
    if (!failed)
        return 0;
    wait_for_process(child->pid);
    error_describe(error, name, NO_OFFSET, "cannot run it: %s; %s", strerror(code),
                   code == ENOENT ? "check its spelling and PATH" : "check that it is a program");
    return code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

bool child_wait(struct child *child, struct deadline deadline)
{
    sigset_t awaited = awaited_signal_set();
    int status = 0;
    while (!child->has_ended && waitpid(child->pid, &status, WNOHANG) == 0) {
        int left = deadline_milliseconds_left(deadline);
        if (!left)
            return false;
        siginfo_t info;
        int number =
            sigtimedwait(&awaited, &info, &(struct timespec){left / 1000, left % 1000 * 1000000L});
        /* A terminal sends its keys to the command as well. */
        bool from_keyboard = number != SIGHUP && number > 0 && info.si_code == SI_KERNEL;
        if (number > 0 && number != SIGCHLD && !from_keyboard && info.si_pid != child->pid)
            kill(child->pid, number);
    }
    if (!child->has_ended)
        child->status = shell_status(status);
    child->has_ended = true;
    return true;
}

/* A signal that is pending now was meant to end the command, and not to discard its profile. */
void child_finish(struct child *child)
{
    stop_signals_release(&child->mask_before);
}
