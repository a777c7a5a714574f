/*
 * A Node add-on that logs V8's code for as long as `jitdump record -p` holds its lease. Each
 * thread loads it once, and gets one function: start(folder, ended). That returns "", or why it
 * failed. `ended` is the same function on every call, and is called after each lease.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "agents/lease.h"
#include "agents/v8/code_log.h"

/* The main thread or a worker. */
struct thread {
    struct thread *next;
    struct v8_isolate *isolate;
    bool is_logging;
    struct origins origins;
    napi_threadsafe_function ended;
};

/* V8 is never called under the lock in a way that could raise an event. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct thread *threads;
static struct code_log code_log;
static char *current_folder;
static uintptr_t lease_number;

static struct thread *logging_thread(const struct v8_isolate *isolate)
{
    struct thread *thread = threads;
    while (thread && !(thread->isolate == isolate && thread->is_logging))
        thread = thread->next;
    return thread;
}

static void on_event(const struct v8_event *event)
{
    if (event->type != V8_CODE_ADDED && event->type != V8_CODE_MOVED)
        return;
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    struct thread *thread = logging_thread(event->isolate);
    if (thread && event->type == V8_CODE_ADDED)
        code_log_add(&code_log, &thread->origins, event);
    else if (thread)
        code_log_move(&code_log, event);
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

/* An idle thread gets here late, perhaps after it has been asked to log again. */
static void remove_handler(struct v8_isolate *isolate, void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    bool is_wanted = logging_thread(isolate);
    pthread_mutex_unlock(&lock);
    if (!is_wanted)
        v8_set_handler(isolate, 0, NULL);
}

static void stop_logging(void)
{
    for (struct thread *thread = threads; thread; thread = thread->next) {
        if (!thread->is_logging)
            continue;
        thread->is_logging = false;
        origins_free(&thread->origins);
        v8_request_interrupt(thread->isolate, remove_handler, NULL);
        if (thread->ended)
            napi_call_threadsafe_function(thread->ended, NULL, false);
    }
    code_log_close(&code_log);
    free(current_folder);
    current_folder = NULL;
}

static void on_lease_end(void *number)
{
    pthread_mutex_lock(&lock);
    if ((uintptr_t)number == lease_number)
        stop_logging();
    pthread_mutex_unlock(&lock);
}

/* Returns NULL, or why not. */
static const char *begin_or_join(const char *folder)
{
    if (current_folder && strcmp(current_folder, folder) == 0)
        return NULL;
    if (!lease_is_held_in(folder))
        return "the recording is over";
    if (current_folder && lease_is_held_in(current_folder))
        return "it is being recorded already";
    stop_logging();
    const char *failure = code_log_open(&code_log, folder);
    if (!failure && !((current_folder = strdup(folder)) &&
                      lease_watch(folder, on_lease_end, (void *)++lease_number)))
        failure = strerror(errno);
    if (failure)
        stop_logging();
    return failure;
}

static const char *start_logging(struct thread *thread, const char *folder)
{
    pthread_mutex_lock(&lock);
    const char *failure = begin_or_join(folder);
    bool is_new = !failure && !thread->is_logging;
    if (is_new)
        thread->is_logging = thread->origins.is_incomplete = true;
    pthread_mutex_unlock(&lock);
    if (!is_new)
        return failure;
    v8_set_handler(thread->isolate, V8_REPORT_EXISTING_CODE, on_event);
    pthread_mutex_lock(&lock);
    if (thread->is_logging)
        code_log_add_optimised(&code_log, &thread->origins, thread->isolate);
    pthread_mutex_unlock(&lock);
    return NULL;
}

/* Node runs this hook before it frees the callback, since it was added later. */
static void forget_callback(void *context)
{
    struct thread *thread = context;
    pthread_mutex_lock(&lock);
    thread->ended = NULL;
    pthread_mutex_unlock(&lock);
}

static void keep_callback(napi_env env, struct thread *thread, napi_value function)
{
    napi_value name;
    napi_threadsafe_function ended;
    if (napi_create_string_utf8(env, "jitdump", NAPI_AUTO_LENGTH, &name) ||
        napi_create_threadsafe_function(env, function, NULL, name, 0, 1, NULL, NULL, NULL, NULL,
                                        &ended) ||
        napi_unref_threadsafe_function(env, ended) ||
        napi_add_env_cleanup_hook(env, forget_callback, thread))
        return;
    pthread_mutex_lock(&lock);
    thread->ended = ended;
    pthread_mutex_unlock(&lock);
}

static napi_value start(napi_env env, napi_call call)
{
    napi_value arguments[2], result = NULL;
    size_t count = 2;
    void *context;
    char folder[PATH_MAX];
    if (napi_get_cb_info(env, call, &count, arguments, NULL, &context) ||
        napi_get_value_string_utf8(env, arguments[0], folder, sizeof folder, NULL))
        return NULL;
    struct thread *thread = context;
    if (count > 1 && !thread->ended)
        keep_callback(env, thread, arguments[1]);
    const char *failure = start_logging(thread, folder);
    napi_create_string_utf8(env, failure ? failure : "", NAPI_AUTO_LENGTH, &result);
    return result;
}

static void on_thread_end(void *context)
{
    struct thread *thread = context;
    pthread_mutex_lock(&lock);
    struct thread **link = &threads;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    pthread_mutex_unlock(&lock);
    origins_free(&thread->origins);
    free(thread);
}

napi_value napi_register_module_v1(napi_env env, napi_value exports)
{
    struct thread *thread = calloc(1, sizeof *thread);
    if (!thread || napi_add_env_cleanup_hook(env, on_thread_end, thread)) {
        free(thread);
        return exports;
    }
    thread->isolate = v8_current_isolate();
    pthread_mutex_lock(&lock);
    thread->next = threads;
    threads = thread;
    pthread_mutex_unlock(&lock);
    napi_create_function(env, "start", NAPI_AUTO_LENGTH, start, thread, &exports);
    return exports;
}
