/* The start and end of a writer's dump, in the process that opened it and in its children. */
#include "libjitwriter/failure.h"
#include "libjitwriter/writer.h"

/* Held throughout an open or a close, so that fork() never copies half of one. */
static struct jitw_lock writers_lock = {JITW_LOCK_INITIALIZER};
static struct jitwriter *writers;
static bool has_opened; /* until then, no thread has its id noted */

uint64_t jitwriter_now(const jitwriter *writer)
{
    return writer ? jitw_now(writer) : 0;
}

static int open_store(struct jitwriter *writer, uint64_t time, const char **action)
{
    struct jitw_buffer preamble;
    jitw_buffer_init(&preamble);
    jitw_put_preamble(&preamble, &(struct jitw_stamp){.time = time, .pid = writer->pid},
                      writer->flags & JITWRITER_COUNTER_TIME);
    return jitw_store_open(&writer->store, writer->directory, &writer->store_options,
                           (struct jitw_span){preamble.bytes, preamble.size}, action);
}

static void discard_store(struct jitwriter *writer)
{
    jitw_store_drop_window(&writer->store);
    jitw_file_discard(&writer->store.file);
}

int jitw_need_dump(struct jitwriter *writer)
{
    if (writer->store.file.path)
        return 0;
    /* First, since the new dump could be given the number of a descriptor that the host closed. */
    jitw_file_regain(&writer->inherited);
    const char *action;
    int error = open_store(writer, writer->fork_time, &action);
    if (error) {
        jitw_store_describe_open(error, writer->directory, action);
        return error;
    }
    error = jitw_copy_inherited(writer);
    if (error) {
        discard_store(writer);
        return error;
    }
    jitw_file_close(&writer->inherited);
    if (jitw_gaps_wait(&writer->gaps))
        jitw_store_outline(writer);
    error = jitw_start_perf_map(writer);
    if (error)
        jitw_report_later(writer, error, "open the perf map");
    return 0;
}

static void before_fork(void)
{
    jitw_lock(&writers_lock);
    for (struct jitwriter *writer = writers; writer; writer = writer->next)
        jitw_lock(&writer->lock);
}

static void after_fork(void)
{
    for (struct jitwriter *writer = writers; writer; writer = writer->next)
        jitw_unlock(&writer->lock);
    jitw_unlock(&writers_lock);
}

/* Most children only go on to exec, so by default no file is made until one is needed. */
static void leave_parents_dump(struct jitwriter *writer)
{
    writer->pid = jitw_process_id();
    writer->fork_time = jitwriter_now(writer);
    writer->late_error = 0;
    jitw_stop_perf_map(writer);
    if (writer->store.file.path) {
        jitw_store_drop_window(&writer->store);
        jitw_file_disown(&writer->store.file);
        writer->inherited = writer->store.file;
        writer->inherited_size = writer->store.size;
        writer->store.file.path = NULL;
    }
    if (writer->flags & JITWRITER_DUMP_AT_FORK)
        jitw_need_dump(writer); /* after a failure, the child's first call tries again */
}

static void after_fork_in_child(void)
{
    int saved_errno = errno;
    struct jitw_thread *thread = has_opened ? jitw_this_thread() : NULL;
    if (thread)
        thread->id = 0;
    for (struct jitwriter *writer = writers; writer; writer = writer->next)
        leave_parents_dump(writer);
    after_fork();
    errno = saved_errno;
}

static int open_in(struct jitwriter *writer, const char *directory, const char **action)
{
    *action = "create a dump there";
    free(writer->directory);
    int error = jitw_resolve_directory(directory, &writer->directory);
    return error ? error : open_store(writer, jitwriter_now(writer), action);
}

static int open_first_dump(struct jitwriter *writer, const char *directory)
{
    const char *directories[JITW_DEFAULT_DIRECTORIES] = {directory};
    if (!directory)
        jitw_default_directories(directories);
    const char *action = NULL;
    int error = -ENOENT;
    for (size_t i = 0; error && i < JITW_DEFAULT_DIRECTORIES; i++) {
        if (directories[i]) {
            directory = directories[i];
            error = open_in(writer, directory, &action);
        }
    }
    if (error) {
        jitw_store_describe_open(error, directory, action);
        return error;
    }

    error = jitw_start_perf_map(writer);
    if (!error)
        return 0;
    discard_store(writer);
    if (error == -ENOTSUP)
        return JITW_FAIL(error, "this platform has no use for JITWRITER_PERF_MAP");
    return JITW_FAIL(error,
                     "/tmp/perf-%u.map: cannot open it as a plain file of this user's: %s; "
                     "remove it, or do without JITWRITER_PERF_MAP",
                     (unsigned)writer->pid, strerror(-error));
}

static int watch_forks(void)
{
    static bool watching;
    if (!watching)
        watching = jitw_watch_forks(before_fork, after_fork, after_fork_in_child) == 0;
    return watching ? 0 : -ENOMEM;
}

/*
 * At load time, because fork() runs the earliest handlers last: ours must lock after any that the
 * host has for a lock under which it logs. If this fails, an open tries again.
 */
__attribute__((constructor(101))) static void watch_forks_early(void)
{
    watch_forks();
}

int jitw_begin_session(struct jitwriter *writer, const char *directory)
{
    jitw_lock(&writers_lock);
    writer->pid = jitw_process_id();
    int error = watch_forks() == 0 ? open_first_dump(writer, directory) : JITW_FAIL_MEMORY();
    if (!error) {
        writer->next = writers;
        writers = writer;
        has_opened = true;
    }
    jitw_unlock(&writers_lock);
    return error;
}

int jitw_end_session(struct jitwriter *writer)
{
    jitw_lock(&writers_lock);
    struct jitwriter **link = &writers;
    while (*link != writer)
        link = &(*link)->next;
    *link = writer->next;

    jitw_log_gaps(writer); /* or else their outline stays */
    if (writer->late_error)
        jitw_describe("could not %s: %s", writer->late_action, strerror(-writer->late_error));
    int error = 0;
    if (writer->store.file.path)
        error = jitw_store_close(&writer->store, jitwriter_now(writer));
    else
        jitw_file_close(&writer->inherited);
    jitw_stop_perf_map(writer);
    jitw_unlock(&writers_lock);
    return error ? error : writer->late_error;
}
