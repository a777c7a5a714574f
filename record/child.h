/* The command that is recorded. It waits before its exec, so that perf can attach in time. */
#ifndef RECORD_CHILD_H
#define RECORD_CHILD_H

#include <signal.h>
#include <sys/types.h>

#include "base/error.h"
#include "record/deadline.h"
#include "record/environment.h"

/* As in env(1) and the shells. */
#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNAL_BASE 128

struct child {
    pid_t pid;
    int channel; /* a byte lets it go on; it answers only if its exec fails */
    sigset_t mask_before;
    bool has_ended;
    int status; /* then, as a shell would give it */
};

/* The command gets both sets of changes to its environment. */
bool child_prepare(struct child *child, char **command, const struct environment *for_runtimes,
                   const struct environment *for_recorder, struct error *error);
void child_cancel(struct child *child);

/*
 * Lets it run. Returns 0, or the status to exit with if it could not be started. From here until
 * child_finish(), the signals that would end this process are held back.
 */
int child_start(struct child *child, const char *name, struct error *error);
/* Passes those signals on. Returns true once it has ended, or false at the deadline. */
bool child_wait(struct child *child, struct deadline deadline);
void child_finish(struct child *child);

/* waitpid(), which returns the same kind of status. */
int wait_for_process(pid_t pid);

#endif
