#include "cli/signals.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/unfinished.h"
#include "cli/status.h"
#include "record/child.h"

static volatile sig_atomic_t failure_status = STATUS_FAILED;
static bool sigpipe_was_ignored;

void signals_set_failure_status(int status)
{
    failure_status = status;
}

static _Noreturn void give_up(const char *message)
{
    unfinished_remove_all();
    file_write(STDERR_FILENO, message, strlen(message));
    _exit(failure_status);
}

static void on_exhaustion(void)
{
    give_up("jitdump: error: out of memory; raise the limit (ulimit -v, -d) or free some\n");
}

/* Inputs are mapped, so reading past a new end arrives as a signal. */
static void on_bus_error(int number)
{
    (void)number;
    give_up("jitdump: error: an input shrank or became unreadable while it was read; "
            "wait for its writer, then try again\n");
}

/* Dies of the same signal, so that a shell can tell. A container's first process is immune. */
static void on_stop(int number)
{
    unfinished_remove_all();
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, number);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    raise(number);
    _exit(STATUS_SIGNAL_BASE + number);
}

/* A handler, unlike SIG_IGN, is not passed on to a program that we run. */
static void let_the_write_fail(int number)
{
    (void)number;
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

static bool is_ignored(int number)
{
    struct sigaction present;
    return sigaction(number, NULL, &present) == 0 && present.sa_handler == SIG_IGN;
}

void signals_install(void)
{
    static const int stops[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU};
    for (size_t i = 0; i < LENGTH_OF(stops); i++)
        if (!is_ignored(stops[i]))
            handle(stops[i], on_stop);
    sigpipe_was_ignored = is_ignored(SIGPIPE);
    handle(SIGPIPE, on_stop);
    handle(SIGBUS, on_bus_error);
    if (!is_ignored(SIGXFSZ))
        handle(SIGXFSZ, let_the_write_fail);
    memory_on_exhaustion(on_exhaustion);
}

void signals_prepare_to_run_a_command(void)
{
    if (sigpipe_was_ignored)
        handle(SIGPIPE, SIG_IGN);
}
