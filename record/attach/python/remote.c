#include "record/attach/python/remote.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "analysis/runtimes.h"
#include "base/number.h"
#include "record/attach/standstill.h"
#include "record/attach/static_data.h"

#define COOKIE "xdebugpy"
#define OLDEST_MINOR 14u
#define LONGEST_TABLE 512u /* in words */
#define MOST_STATES 100000u
#define PLEASE_STOP (1u << 5)

/* Where a thread's state has its links. */
#define NEXT_THREAD 8u
#define THREAD_INTERPRETER 16u

/* The start of the table. */
struct table_head {
    uint64_t cookie, version, is_free_threaded;
    uint64_t runtime_size, finalizing, interpreters;
    uint64_t interpreter_size, interpreter_id, next_interpreter, threads;
};

/* Its end, which each release has in another place. */
struct table_end {
    uint64_t eval_breaker, request, is_enabled, is_pending, path, path_size;
};

struct request {
    int32_t is_pending;
    char path[SCRIPT_PATH_SIZE];
};

static void read_table_end(struct python_remote *remote, const uint64_t *words, size_t count)
{
    struct table_end end;
    for (size_t i = 0; i + sizeof end / sizeof *words <= count && !remote->request; i++) {
        memcpy(&end, words + i, sizeof end);
        if (end.is_pending != offsetof(struct request, is_pending) ||
            end.path != offsetof(struct request, path) || end.path_size != SCRIPT_PATH_SIZE)
            continue;
        remote->eval_breaker = end.eval_breaker;
        remote->request = end.request;
        remote->is_enabled = end.is_enabled;
    }
}

static void find_runtime(const struct static_data *data, void *context)
{
    struct python_remote *remote = context;
    struct table_head head;
    for (size_t i = 0; i + sizeof head / sizeof *data->words <= data->count && !remote->runtime;
         i++) {
        memcpy(&head, data->words + i, sizeof head);
        if (memcmp(&head.cookie, COOKIE, sizeof head.cookie) != 0 || head.version >> 24 != 3)
            continue;
        *remote = (struct python_remote){.memory = remote->memory,
                                         .runtime = data->address + i * sizeof *data->words,
                                         .minor = head.version >> 16 & 0xff,
                                         .interpreters = head.interpreters,
                                         .interpreter_id = head.interpreter_id,
                                         .next_interpreter = head.next_interpreter,
                                         .threads = head.threads};
        read_table_end(remote, data->words + i, (size_t)min_u64(data->count - i, LONGEST_TABLE));
    }
}

static bool is_python(const char *name)
{
    const struct runtime *runtime = runtime_of_file_name(name);
    return runtime && runtime->way_in == WAY_IN_PYTHON;
}

static bool get(const struct python_remote *remote, uint64_t address, void *bytes, size_t size)
{
    return pread(remote->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

static bool put(const struct python_remote *remote, uint64_t address, const void *bytes,
                size_t size)
{
    return pwrite(remote->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

/* 0 if it cannot be read. */
static uint64_t word_at(const struct python_remote *remote, uint64_t address)
{
    uint64_t word;
    return get(remote, address, &word, sizeof word) ? word : 0;
}

static uint64_t main_interpreter(const struct python_remote *remote)
{
    uint64_t interpreter = word_at(remote, remote->runtime + remote->interpreters);
    for (size_t i = 0; interpreter && i < MOST_STATES; i++) {
        if (word_at(remote, interpreter + remote->interpreter_id) == 0)
            return interpreter;
        interpreter = word_at(remote, interpreter + remote->next_interpreter);
    }
    return 0;
}

static const char *obstacle(const struct python_remote *remote)
{
    if (remote->minor < OLDEST_MINOR)
        return "a Python before 3.14 cannot begin to log while it runs; restart it under "
               "'jitdump record', which needs 3.12";
    if (!remote->request)
        return "this Python's remote execution is of a kind that jitdump does not know; restart "
               "it under 'jitdump record'";
    uint64_t interpreter = main_interpreter(remote);
    int32_t is_enabled = 0;
    if (!interpreter)
        return "its interpreter has not started, or has ended";
    if (!get(remote, interpreter + remote->is_enabled, &is_enabled, sizeof is_enabled) ||
        is_enabled != 1)
        return "its remote execution is off; restart it without PYTHON_DISABLE_REMOTE_DEBUG and "
               "-X disable-remote-debug";
    return NULL;
}

bool python_remote_open(struct python_remote *remote, const struct running *process,
                        struct error *error)
{
    *remote = (struct python_remote){.memory = openat(process->proc, "mem", O_RDWR | O_CLOEXEC)};
    if (remote->memory < 0)
        return FAIL(error, process->label, NO_OFFSET,
                    "its memory cannot be opened; run jitdump as root, or with CAP_SYS_PTRACE");
    static_data_search(process, remote->memory, is_python, find_runtime, remote);
    const char *reason = obstacle(remote);
    return !reason || FAIL(error, process->label, NO_OFFSET, "%s", reason);
}

void python_remote_close(struct python_remote *remote)
{
    if (remote->memory >= 0)
        close(remote->memory);
    remote->memory = -1;
}

typedef bool thread_step(const struct python_remote *remote, uint64_t thread,
                         const struct request *request);

/* Returns for how many the step was true. */
static int for_each_thread(const struct python_remote *remote, thread_step *step)
{
    uint64_t interpreter = main_interpreter(remote);
    uint64_t thread = interpreter ? word_at(remote, interpreter + remote->threads) : 0;
    uint64_t count = 0;
    struct request request;
    for (size_t i = 0;
         thread && i < MOST_STATES && word_at(remote, thread + THREAD_INTERPRETER) == interpreter &&
         get(remote, thread + remote->request, &request, sizeof request);
         i++) {
        count += step(remote, thread, &request);
        thread = word_at(remote, thread + NEXT_THREAD);
    }
    return (int)min_u64(count, LARGEST_JOB_RESULT);
}

static bool ask_thread(const struct python_remote *remote, uint64_t thread,
                       const struct request *request)
{
    struct request ours = {.is_pending = 1};
    memcpy(ours.path, remote->script, sizeof ours.path);
    uint64_t breaker;
    if (request->is_pending ||
        !get(remote, thread + remote->eval_breaker, &breaker, sizeof breaker))
        return false;
    breaker |= PLEASE_STOP;
    return put(remote, thread + remote->request, &ours, sizeof ours) &&
           put(remote, thread + remote->eval_breaker, &breaker, sizeof breaker);
}

/* An empty path also stops a thread that has seen the flag, but not yet read the path. */
static bool withdraw_from_thread(const struct python_remote *remote, uint64_t thread,
                                 const struct request *request)
{
    return strncmp(request->path, remote->script, sizeof request->path) == 0 &&
           put(remote, thread + remote->request, &(struct request){0}, sizeof *request) &&
           !request->is_pending;
}

static int ask_all(const void *remote)
{
    return for_each_thread(remote, ask_thread);
}

static int withdraw_from_all(const void *remote)
{
    return for_each_thread(remote, withdraw_from_thread);
}

bool python_remote_ask(struct python_remote *remote, const struct running *process,
                       const char *script, struct error *error)
{
    if (strlen(script) >= sizeof remote->script)
        return FAIL(error, process->label, NO_OFFSET, "the path of its $TMPDIR is too long");
    memcpy(remote->script, script, strlen(script) + 1);
    int count = standstill_run(process, ALL_THREADS, ask_all, remote, error);
    if (count == 0)
        error_describe(error, process->label, NO_OFFSET,
                       "none of its threads can take a script; another debugger may be waiting");
    return count > 0;
}

int python_remote_withdraw(const struct python_remote *remote, const struct running *process,
                           struct error *error)
{
    return standstill_run(process, ALL_THREADS, withdraw_from_all, remote, error);
}
