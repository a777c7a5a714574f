#include "record/recorder.h"

#include "agents/collector/program.h"
#include "base/text.h"

#define FASTEST_COPYING 4000u /* samples a second; above that, perf would lose some */

static bool tells_only_of_progress(const char *line)
{
    return text_starts_with(line, "[ perf record:") ||
           (text_starts_with(line, "Event") && strstr(line, "abled"));
}

void recorder_quote_perf(struct session *session, enum news kind)
{
    char *text = perf_new_messages(&session->perf);
    char *rest = text;
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (*line)
            request_tell(session->request,
                         tells_only_of_progress(line) ? NEWS_QUOTE_IN_DETAIL : kind, "perf: %s",
                         line);
    free(text);
}

static bool prepare_child(struct session *session, struct error *error)
{
    return child_prepare(&session->child, session->request->command, &session->for_runtimes,
                         &session->for_recorder, error);
}

static bool start_on_child(const struct session *session, struct perf_run *perf,
                           const struct record_request *request, struct error *error)
{
    char *pid = string_format("%d", (int)session->child.pid);
    struct perf_target target = {.ids = pid, .is_delayed = request->delay};
    bool started = perf_start(perf, request, target, &session->workspace, error);
    free(pid);
    return started;
}

static bool perf_works_without_options(const struct session *session)
{
    struct record_request plain = {.frequency = DEFAULT_FREQUENCY};
    struct perf_run trial;
    struct error ignored;
    bool works = start_on_child(session, &trial, &plain, &ignored);
    if (works)
        perf_stop(&trial);
    perf_close(&trial);
    return works;
}

/* An older perf, or one without zstd, can still follow frame pointers. */
static bool start_perf(struct session *session, struct error *error)
{
    struct record_request *request = session->request;
    request->copies_when_needed =
        !request->chose_call_graph && request->call_graph == CALL_GRAPH_FP &&
        !request->perf_options.count && request->frequency <= FASTEST_COPYING;
    while (!start_on_child(session, &session->perf, request, error)) {
        if (!request->copies_when_needed)
            return false;
        request->copies_when_needed = false;
        perf_close(&session->perf);
    }
    return true;
}

/* Where perf cannot record at all, this chooses the sampler, which is no failure. */
static bool attach_perf(struct session *session, struct error *error)
{
    if (!prepare_child(session, error))
        return false;
    bool attached = start_perf(session, error);
    request_tell(session->request, NEWS_DETAIL, "%s", session->perf.command_line);
    bool options_refused =
        !attached && session->request->perf_options.count && perf_works_without_options(session);
    recorder_quote_perf(session, options_refused ? NEWS_QUOTE_OF_ERROR : NEWS_QUOTE_IN_DETAIL);
    if (attached)
        return true;
    child_cancel(&session->child);
    if (options_refused)
        return FAIL(error, NULL, NO_OFFSET, "perf refused the options; see 'man perf-record'");
    request_tell(session->request, NEWS_NOTE, "%s; using the built-in sampler", error->message);
    if (session->request->perf_options.count)
        request_tell(session->request, NEWS_NOTE,
                     "it counts CPU time: the options for perf are unused");
    session->request->uses_sampler = true;
    return true;
}

/* perf would leave out all time in system calls, which the sampler charges to their callers. */
static void prefer_sampler_without_kernel(struct record_request *request)
{
    if (request->uses_sampler || request->perf_options.count || !perf_lacks_only_the_kernel() ||
        !program_takes_helpers(request->command[0]))
        return;
    request_tell(request, NEWS_NOTE,
                 "perf may not sample system calls for this user; using the built-in sampler (-e "
                 "cpu-clock keeps perf)");
    request->uses_sampler = true;
}

bool recorder_start(struct session *session, struct error *error)
{
    struct record_request *request = session->request;
    bool user_chose_sampler = request->uses_sampler;
    prefer_sampler_without_kernel(request);
    if (!request->uses_sampler && !attach_perf(session, error))
        return false;
    if (!request->uses_sampler)
        return true;
    /* Waits and system calls lie in the C library, which seldom keeps frame pointers. */
    if (!request->chose_call_graph)
        request->call_graph = CALL_GRAPH_DWARF;
    if (!sampler_switch_on(&session->sampler, request, &session->workspace, &session->for_recorder,
                           error) ||
        !prepare_child(session, error))
        return false;
    if (!user_chose_sampler)
        session->sampler.standby = standby_begin(
            request, session->child.pid, session->sampler.lease, &session->workspace.directory);
    return true;
}

void recorder_end_delay(struct session *session)
{
    /* The sampler was told the time. */
    if (session->request->delay && !session->request->uses_sampler)
        perf_end_delay(&session->perf, session->request, &session->workspace);
}

bool recorder_stop(struct session *session)
{
    struct error error;
    if (!sampler_finish(&session->sampler, &session->workspace, &error))
        request_tell(session->request, NEWS_WARNING, "%s", error.message);
    if (session->request->uses_sampler)
        return true;
    bool succeeded = perf_stop(&session->perf);
    recorder_quote_perf(session, succeeded ? NEWS_QUOTE : NEWS_QUOTE_OF_ERROR);
    if (!succeeded)
        request_tell(session->request, NEWS_ERROR,
                     "perf failed while it recorded; the profile may end early");
    return succeeded;
}
