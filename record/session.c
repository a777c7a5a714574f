#include "record/session.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/output.h"
#include "native/keeping.h"
#include "record/collector.h"
#include "record/gather.h"
#include "record/perf_maps.h"
#include "record/raw/plain_recording.h"
#include "record/raw/unmappings.h"
#include "record/silence.h"
#include "record/target.h"

/* Before the command runs, so that a long run does not end in a path that cannot be written. */
static bool check_output(const char *path, struct error *error)
{
    struct stat status;
    if (path_is_dash(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return FAIL(error, path, NO_OFFSET, "is not a file; name one, as the dumps go beside it");
    struct output output;
    bool writable = output_create(&output, path, S_IRUSR | S_IWUSR, error);
    output_close(&output);
    return writable;
}

/* Whatever is wrong with the recording, the injection that follows will say. */
static void gather(struct session *session)
{
    struct scan scan;
    struct warnings warnings = {0};
    struct error error;
    bool is_read = scan_open(&scan, &(struct scan_options){.path = session->workspace.recording},
                             &warnings, &error);
    if (is_read) {
        gather_dumps(&session->workspace, &scan);
        explain_silence(&scan, session->request->runtimes, &session->silences);
    }
    scan_close(&scan);
    warnings_free(&warnings);
}

static bool end_old_names(const struct session *session, struct error *error)
{
    struct number_map silenced = {0};
    bool ok = unmappings_add(&session->workspace, &silenced, error);
    size_t count = silenced.entries.count;
    if (count)
        request_tell(
            session->request, NEWS_WARNING,
            "%zu process%s could not go on logging (pid %" PRIu64
            "%s), so from then on the JIT code "
            "there has no names; check for a full disk, and limits on file size and open files",
            count, count == 1 ? "" : "es", silenced.entries.items->first,
            count == 1 ? "" : " among them");
    number_map_free(&silenced);
    return ok;
}

static bool collect(struct session *session)
{
    struct workspace *workspace = &session->workspace;
    session->hold = sampler_hold_recording(workspace);
    if (session->hold < 0) {
        if (session->request->uses_sampler)
            request_tell(
                session->request, NEWS_ERROR,
                "%s: nothing was sampled; the sampler cannot enter a static, Go or set-user-id "
                "program, or one built for another C library, so these need perf",
                session->request->command[0]);
        return false;
    }
    if (session->request->uses_sampler)
        session->cpu_use.by_sampler = sampler_own_cpu_time(session->hold);
    output_directory_keep(&workspace->directory);
    gather_from_guests(workspace);
    struct error error;
    bool is_plain = !request_unwinds(session->request) || make_recording_plain(session, &error);
    if (!is_plain)
        request_tell(session->request, NEWS_ERROR,
                     "%s; then make the profile with 'jitdump inject --unwind -i %s'",
                     error.message, workspace->recording);
    bool names_are_sure = !is_plain || end_old_names(session, &error);
    if (!names_are_sure)
        request_tell(session->request, NEWS_ERROR,
                     "%s; so no profile was made. If the command logs all its code, "
                     "'jitdump inject -i %s' makes a right one",
                     error.message, workspace->recording);
    /* What a running process wrote stays its own. */
    if (session->request->command)
        gather(session);
    gather_perf_maps(workspace, session->request);
    request_tell(session->request, NEWS_NOTE, "the raw recording and its dumps are in %s.raw/%s",
                 session->request->output, path_base(workspace->directory.path));
    if (!keep_native_files(workspace->recording, !session->request->uses_sampler, &error))
        request_tell(session->request, NEWS_NOTE,
                     "a rebuild will take native names from this profile, unless PERF_BUILDID_DIR "
                     "names a cache that can be written: %s",
                     error.message);
    if (is_plain)
        coverage_check(session->request, &session->sampler, workspace->recording, session->cpu_use);
    return is_plain && names_are_sure;
}

static void sample(struct session *session, const struct target_kind *target)
{
    const struct record_request *request = session->request;
    if (request->delay && !target->wait(session, deadline_in(request->delay))) {
        request_tell(request, NEWS_ERROR,
                     "nothing was recorded: the end came before --delay was over");
        return;
    }
    session->has_sampled = target->start_sampling(session);
    if (session->has_sampled)
        target->wait(session, request->duration ? deadline_in(request->duration) : NO_DEADLINE);
}

void session_record(struct session *session, struct record_request *request)
{
    const struct target_kind *target = request->command ? &command_target : &running_target;
    *session = (struct session){.request = request, .perf = PERF_NOT_RUN, .hold = -1};
    request_settle(request);
    struct error error;
    if (!check_output(request->output, &error) ||
        !workspace_create(&session->workspace, request->output, &error)) {
        request_tell(request, NEWS_ERROR, "%s", error.message);
        return;
    }
    if (!target->begin(session))
        return;
    sample(session, target);
    target->end(session);
    session->has_recording = session->has_sampled && collect(session);
}

void session_tell_costs(const struct session *session)
{
    bool python_kept_jit = collector_take_notes(&session->workspace);
    ARRAY_FOR_EACH(silence, &session->silences.strings)
        request_tell(session->request, NEWS_NOTE, "%s", *silence);
    missing_waits_tell(&session->missing_waits, session->request);
    if (python_kept_jit)
        request_tell(session->request, NEWS_NOTE,
                     "Python cannot log its functions while its own JIT is on, "
                     "so they have no names; PYTHON_JIT=0 gives them");
}

void session_close(struct session *session)
{
    struct error ignored;
    if (session->hold >= 0)
        close(session->hold);
    perf_close(&session->perf);
    sampler_finish(&session->sampler, &session->workspace, &ignored);
    missing_waits_free(&session->missing_waits);
    free(session->deleted_files.items);
    string_set_free(&session->silences);
    environment_free(&session->for_runtimes);
    environment_free(&session->for_recorder);
    workspace_close(&session->workspace);
}
