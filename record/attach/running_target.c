#include "record/attach/running_target.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/number.h"
#include "record/attach/foreign_files.h"
#include "record/attach/perf_attach.h"
#include "record/recorder.h"
#include "record/stop_signals.h"
#include "record/target.h"

static bool hold_processes(struct session *session, struct error *error)
{
    ARRAY_FOR_EACH(pid, &session->request->pids) {
        struct running *process = ARRAY_PUSH(&session->attachment.processes);
        if (!running_open(process, *pid, error) || !running_check(process, error))
            return false;
    }
    return true;
}

static void hold_signals(struct attachment *attachment)
{
    sigset_t stops = stop_signal_set();
    struct sigaction on_hangup;
    /* As under nohup. */
    if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler == SIG_IGN)
        sigdelset(&stops, SIGHUP);
    sigprocmask(SIG_BLOCK, &stops, &attachment->mask_before);
    attachment->stop_signals = signalfd(-1, &stops, SFD_CLOEXEC);
}

static void let_processes_go(struct attachment *attachment)
{
    ARRAY_FOR_EACH(process, &attachment->processes)
        running_close(process);
    free(attachment->processes.items);
}

static void leave(struct attachment *attachment)
{
    ARRAY_FOR_EACH(guardian, &attachment->guardians)
        guardian_dismiss(guardian);
    ARRAY_FOR_EACH(guardian, &attachment->guardians)
        wait_for_process(guardian->pid);
    free(attachment->guardians.items);
    let_processes_go(attachment);
    close(attachment->stop_signals);
    stop_signals_release(&attachment->mask_before);
}

static bool switch_on_all(struct session *session)
{
    struct attachment *attachment = &session->attachment;
    bool may_go_on = true;
    for (size_t i = 0; may_go_on && i < attachment->processes.count; i++) {
        struct guardian guardian;
        may_go_on = guardian_start(&guardian, &attachment->processes.items[i], session->request,
                                   &session->workspace);
        if (may_go_on)
            *ARRAY_PUSH(&attachment->guardians) = guardian;
    }
    ARRAY_FOR_EACH(guardian, &attachment->guardians)
        may_go_on &= guardian_has_entered(guardian);
    return may_go_on;
}

static bool begin(struct session *session)
{
    struct attachment *attachment = &session->attachment;
    struct error error;
    /* While this is ignored, children cannot be waited for. */
    signal(SIGCHLD, SIG_DFL);
    if (!hold_processes(session, &error) || !perf_try_attaching(session, &error)) {
        request_tell(session->request, NEWS_ERROR, "%s", error.message);
        let_processes_go(attachment);
        return false;
    }
    hold_signals(attachment);
    if (!switch_on_all(session)) {
        leave(attachment);
        return false;
    }
    ARRAY_FOR_EACH(process, &attachment->processes) {
        keep_foreign_files(process);
        list_deleted_files(process, &session->deleted_files);
    }
    return true;
}

static bool runs_until(struct session *session, struct deadline deadline)
{
    const struct attachment *attachment = &session->attachment;
    /* It goes on while any of them runs, so one at a time will do. */
    ARRAY_FOR_EACH(process, &attachment->processes) {
        struct pollfd both[] = {{attachment->stop_signals, POLLIN, 0}, {process->pidfd, POLLIN, 0}};
        while (poll(both, LENGTH_OF(both), deadline_milliseconds_left(deadline)) <= 0)
            if (!deadline_milliseconds_left(deadline))
                return true;
        if (both[0].revents)
            break;
    }
    return false;
}

static struct cpu_use cpu_use_so_far(const struct attachment *attachment)
{
    struct cpu_use sum = {0};
    ARRAY_FOR_EACH(process, &attachment->processes) {
        char *status = running_read(process, "stat", NULL);
        if (status)
            cpu_use_add_status(&sum, status);
        free(status);
    }
    return sum;
}

static bool start_sampling(struct session *session)
{
    const struct record_request *request = session->request;
    struct error error;
    if (!perf_attach(session, &error)) {
        request_tell(request, NEWS_ERROR, "%s", error.message);
        return false;
    }
    session->cpu_use = cpu_use_so_far(&session->attachment);
    if (request->duration)
        request_tell(request, NEWS_NOTE, "recording for %g s", (double)request->duration / 1e3);
    else
        request_tell(request, NEWS_NOTE, "recording until Ctrl-C, which ends only the recording");
    return true;
}

static void end(struct session *session)
{
    struct cpu_use before = session->cpu_use, now = cpu_use_so_far(&session->attachment);
    session->cpu_use = (struct cpu_use){.user = saturating_subtract(now.user, before.user),
                                        .kernel = saturating_subtract(now.kernel, before.kernel)};
    session->is_whole = session->has_sampled && recorder_stop(session);
    ARRAY_FOR_EACH(process, &session->attachment.processes)
        if (running_has_ended(process))
            request_tell(session->request, NEWS_NOTE, "%s has ended", process->label);
    leave(&session->attachment);
}

const struct target_kind running_target = {begin, runs_until, start_sampling, end};
