/*
 * `perf record`, attached to the command rather than running it. That way the command's status,
 * signals and streams stay its own, and a perf that may not record fails before the command starts.
 */
#ifndef RECORD_PERF_H
#define RECORD_PERF_H

#include <sys/types.h>

#include "base/error.h"
#include "record/request.h"
#include "record/stack_watch.h"

struct perf_target {
    const char *ids; /* with commas between them */
    bool are_threads;
    bool is_delayed; /* nothing is sampled until perf_end_delay() */
};

#define PERF_NOT_RUN ((struct perf_run){.channel = -1, .control = -1, .messages = -1})

struct perf_run {
    pid_t pid;
    int channel;  /* perf records until this is closed */
    int control;  /* its --control socket, or -1 */
    int messages; /* a file of what it has printed */
    off_t messages_read;
    char *command_line;
    struct stack_watch watch;
};

/* Returns once perf is recording. On failure, `error` has its reason in a few words. */
bool perf_start(struct perf_run *perf, const struct record_request *request,
                struct perf_target target, const struct workspace *workspace, struct error *error);
/* False if perf failed. */
bool perf_stop(struct perf_run *perf);
/* What it has printed since the last call. Free it. */
NEVER_NULL char *perf_new_messages(struct perf_run *perf);
/* Always call this last, also after a failure. */
void perf_close(struct perf_run *perf);

/* Whether this user may sample programs, but not the kernel while it works for them. */
bool perf_lacks_only_the_kernel(void);
/* Whether `word` is an option that would undo one of ours. */
bool perf_option_is_reserved(const char *word);

void perf_end_delay(struct perf_run *perf, const struct record_request *request,
                    const struct workspace *workspace);
/* Whether the kernel lets us sample that process at all. If not, errno says why. */
bool perf_may_record(pid_t pid);

#endif
