#include <unistd.h>

#include "record/collector.h"
#include "record/guests.h"
#include "record/recorder.h"
#include "record/switches.h"
#include "record/target.h"

static void switch_on_runtimes(struct session *session)
{
    const struct record_request *request = session->request;
    struct error error;
    for (size_t i = 0; i < runtime_count; i++)
        if (request->runtimes >> i & 1 &&
            !runtime_switch_on(&runtimes[i], &session->workspace, &session->for_runtimes, &error))
            request_tell(request, request->runtimes == ALL_RUNTIMES ? NEWS_DETAIL : NEWS_NOTE,
                         "%s code will have no names: %s", runtimes[i].name, error.message);
    if ((request->runtimes || request->uses_sampler) &&
        !collector_switch_on(&session->workspace, &session->for_runtimes, &session->for_recorder,
                             &error))
        request_tell(request, NEWS_NOTE, "dumps are gathered afterwards: %s", error.message);
}

static void tell_what_is_set(const struct session *session)
{
    if (!session->for_runtimes.variables.count)
        return;
    request_tell(session->request, NEWS_NOTE,
                 "to get dumps of JIT code, preloading a collector and setting");
    ARRAY_FOR_EACH(variable, &session->for_runtimes.variables) {
        char *text = variable_describe(variable);
        request_tell(session->request, NEWS_QUOTE, "    %s", text);
        free(text);
    }
}

static bool begin(struct session *session)
{
    struct error error;
    if (geteuid() == 0)
        session->workspace.guests = guests_create();
    switch_on_runtimes(session);
    if (!recorder_start(session, &error)) {
        request_tell(session->request, NEWS_ERROR, "%s", error.message);
        return false;
    }
    tell_what_is_set(session);
    if (session->request->wall_clock)
        missing_waits_begin(&session->missing_waits, &session->child,
                            session->workspace.directory.path);
    session->cpu_use = cpu_use_of_children((struct cpu_use){0});
    session->status = child_start(&session->child, session->request->command[0], &error);
    if (!session->status)
        return true;
    recorder_stop(session);
    child_finish(&session->child);
    request_tell(session->request, NEWS_ERROR, "%s", error.message);
    return false;
}

static bool runs_until(struct session *session, struct deadline deadline)
{
    if (session->request->wall_clock && session->has_sampled)
        missing_waits_watch(&session->missing_waits, &session->child, deadline);
    return !child_wait(&session->child, deadline);
}

static bool start_sampling(struct session *session)
{
    recorder_end_delay(session);
    if (session->request->delay)
        request_tell(session->request, NEWS_NOTE, "sampling has started");
    return true;
}

static void end(struct session *session)
{
    /* Its CPU time is known only for the whole of its run. */
    bool was_all_sampled = session->child.has_ended && !session->request->delay;
    session->cpu_use =
        was_all_sampled ? cpu_use_of_children(session->cpu_use) : (struct cpu_use){0};
    session->is_whole = recorder_stop(session);
    if (!session->child.has_ended)
        request_tell(session->request, NEWS_NOTE,
                     "sampling has stopped; the profile is made when the command ends");
    child_wait(&session->child, NO_DEADLINE);
    session->status = session->child.status;
    child_finish(&session->child);
}

const struct target_kind command_target = {begin, runs_until, start_sampling, end};
