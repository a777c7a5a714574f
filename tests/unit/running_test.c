/* A held process is never mistaken for a later one with its pid. */
#include <linux/sched.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/attach/running.h"
#include "tests/unit/unit.h"

static void end_at_once(int number)
{
    _exit(number);
}

/* Only root may choose the pid, and another process may just have taken it. */
static pid_t fork_as(pid_t wanted)
{
    struct clone_args arguments = {
        .exit_signal = SIGCHLD, .set_tid = (uintptr_t)&wanted, .set_tid_size = 1};
    long pid = wanted ? syscall(SYS_clone3, &arguments, sizeof arguments) : -1;
    return pid >= 0 ? (pid_t)pid : fork();
}

/* The child lasts until SIGUSR1, or until `*end` is closed. */
static pid_t start_child(pid_t wanted, int *end)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    signal(SIGUSR1, end_at_once);
    pid_t pid = fork_as(wanted);
    if (!pid) {
        close(ends[1]);
        _exit((int)read(ends[0], &(char){0}, 1));
    }
    close(ends[0]);
    *end = ends[1];
    return pid;
}

static int exit_status(pid_t pid)
{
    int status;
    ck_assert_int_eq(waitpid(pid, &status, 0), pid);
    ck_assert(WIFEXITED(status));
    return WEXITSTATUS(status);
}

START_TEST(no_signal_goes_to_the_next_holder_of_a_pid)
{
    struct running held;
    struct error error;
    int end;
    pid_t first = start_child(0, &end);
    ck_assert_msg(running_open(&held, first, &error), "%s", error.message);
    ck_assert(running_signal(&held, SIGUSR1, &error));
    ck_assert_int_eq(exit_status(first), SIGUSR1);
    close(end);

    pid_t second = start_child(first, &end);
    ck_assert(!running_signal(&held, SIGUSR1, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "has ended"));
    ck_assert_ptr_null(running_read(&held, "status", NULL));
    close(end);
    ck_assert_int_eq(exit_status(second), 0);
    running_close(&held);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, no_signal_goes_to_the_next_holder_of_a_pid);
}
