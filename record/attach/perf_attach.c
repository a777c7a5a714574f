#include "record/attach/perf_attach.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/string_set.h"
#include "base/text.h"
#include "record/recorder.h"

#define ATTEMPTS 6u
#define ATTEMPTS_FOR_NEWCOMERS 3u
#define BRIEF_LIFE_MS 50u

static void add_thread(void *threads, const char *id)
{
    string_set_add(threads, id);
}

static struct string_set list_threads(const struct running_list *processes)
{
    struct string_set threads = {0};
    ARRAY_FOR_EACH(process, processes)
        running_list_folder(process, "task", add_thread, &threads);
    return threads;
}

/* Drops those of `threads` that have ended. */
static void keep_living(struct string_set *threads, const struct running_list *processes)
{
    struct string_set now = list_threads(processes), living = {0};
    ARRAY_FOR_EACH(id, &threads->strings)
        if (string_set_find(&now, *id) != NO_INDEX)
            string_set_add(&living, *id);
    string_set_free(&now);
    string_set_free(threads);
    *threads = living;
}

/* perf misses a thread that starts after it has listed them, and before it follows their maker. */
static bool has_lasting_newcomer(const struct string_set *known,
                                 const struct running_list *processes)
{
    struct string_set now = list_threads(processes), newcomers = {0};
    ARRAY_FOR_EACH(id, &now.strings)
        if (string_set_find(known, *id) == NO_INDEX)
            string_set_add(&newcomers, *id);
    if (newcomers.strings.count) {
        usleep(BRIEF_LIFE_MS * 1000);
        keep_living(&newcomers, processes);
    }
    bool has_one = newcomers.strings.count;
    string_set_free(&newcomers);
    string_set_free(&now);
    return has_one;
}

static struct string_set list_processes(const struct running_list *processes)
{
    struct string_set pids = {0};
    ARRAY_FOR_EACH(process, processes) {
        char *pid = string_format("%d", (int)process->pid);
        if (!running_has_ended(process))
            string_set_add(&pids, pid);
        free(pid);
    }
    return pids;
}

static bool start_on(struct session *session, const struct string_set *ids, bool are_threads,
                     struct error *error)
{
    char *list = text_join((const char *const *)ids->strings.items, ids->strings.count, ",");
    perf_close(&session->perf);
    bool started =
        perf_start(&session->perf, session->request, (struct perf_target){list, are_threads, false},
                   &session->workspace, error);
    free(list);
    return started;
}

static void discard(struct session *session)
{
    perf_stop(&session->perf);
    unlink(session->workspace.recording);
}

/*
 * perf gives up if a thread ends while it starts. Where that keeps happening, it gets only the
 * threads that have lasted, and follows those that they start from then on.
 */
static bool start_among_threads(struct session *session, unsigned attempts_for_newcomers,
                                struct error *error)
{
    const struct running_list *processes = &session->attachment.processes;
    struct string_set lasting = list_threads(processes);
    bool started = false, may_retry = true;
    for (unsigned attempt = 1; !started && may_retry && attempt <= ATTEMPTS; attempt++) {
        struct string_set pids = list_processes(processes), known = list_threads(processes);
        bool by_thread = attempt > ATTEMPTS_FOR_NEWCOMERS;
        keep_living(&lasting, processes);
        may_retry = pids.strings.count || running_check(processes->items, error);
        started = may_retry && start_on(session, by_thread ? &lasting : &pids, by_thread, error);
        if (started && attempt < attempts_for_newcomers &&
            has_lasting_newcomer(&known, processes)) {
            discard(session);
            started = false;
        }
        string_set_free(&known);
        string_set_free(&pids);
    }
    string_set_free(&lasting);
    return started;
}

static bool start(struct session *session, unsigned attempts_for_newcomers, struct error *error)
{
    if (start_among_threads(session, attempts_for_newcomers, error))
        return true;
    if (!running_check(session->attachment.processes.items, error))
        return false;
    recorder_quote_perf(session, NEWS_QUOTE_OF_ERROR);
    return FAIL(error, NULL, NO_OFFSET, "%s; a running process can be recorded only with perf",
                session->perf.pid ? "perf did not start" : "perf is not installed");
}

bool perf_try_attaching(struct session *session, struct error *error)
{
    ARRAY_FOR_EACH(process, &session->attachment.processes)
        if (!perf_may_record(process->pid) && errno != ESRCH)
            return FAIL(error, process->label, NO_OFFSET,
                        "perf may not record it (perf_event_open: %s), so it was left untouched; "
                        "run jitdump as root, in a container with CAP_PERFMON and CAP_SYS_PTRACE, "
                        "or as its own user with kernel.perf_event_paranoid at most 2",
                        strerror(errno));
    if (!start(session, 0, error))
        return false;
    discard(session);
    return true;
}

bool perf_attach(struct session *session, struct error *error)
{
    if (!start(session, ATTEMPTS_FOR_NEWCOMERS, error))
        return false;
    request_tell(session->request, NEWS_DETAIL, "%s", session->perf.command_line);
    return true;
}
