/* Locks, events, workers and the current thread, on POSIX threads. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "libjitsampler/core.h"
#include "libjitsampler/posix/posix.h"

static pthread_mutex_t locks[LOCK_COUNT] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_key_t current_thread;
static pthread_key_t last_reason;
static int reasons_result;

static void create_reason_key(void)
{
    reasons_result = -pthread_key_create(&last_reason, NULL);
}

int jsmp_reasons_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_reason_key);
    return reasons_result;
}

int jsmp_current_thread_init(void (*at_thread_exit)(void *thread))
{
    return -pthread_key_create(&current_thread, at_thread_exit);
}

uint32_t jsmp_process_id(void)
{
    return (uint32_t)getpid();
}

void jsmp_host_name(char name[HOST_NAME_SIZE])
{
    struct utsname system;
    if (uname(&system) >= 0)
        jsmp_copy_name(name, HOST_NAME_SIZE, system.nodename);
}

uint32_t jsmp_cpu_count(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

void jsmp_lock(enum jsmp_lock lock)
{
    pthread_mutex_lock(&locks[lock]);
}

void jsmp_unlock(enum jsmp_lock lock)
{
    pthread_mutex_unlock(&locks[lock]);
}

int jsmp_set_current_thread(jitsampler_thread *thread)
{
    return -pthread_setspecific(current_thread, thread);
}

/*
 * The signal handler calls this. Every C library here only reads an array for it, whereas the
 * first use of a _Thread_local in a library that was loaded late may allocate.
 */
jitsampler_thread *jsmp_current_thread(void)
{
    return pthread_getspecific(current_thread);
}

void jsmp_set_last_reason(const char *reason)
{
    pthread_setspecific(last_reason, reason);
}

const char *jsmp_last_reason(void)
{
    return pthread_getspecific(last_reason);
}

struct jsmp_event {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    bool is_set;
};

struct jsmp_event *jsmp_event_create(void)
{
    struct jsmp_event *event = calloc(1, sizeof *event);
    if (event && pthread_mutex_init(&event->mutex, NULL) == 0) {
        if (jsmp_condition_init(&event->condition) == 0)
            return event;
        pthread_mutex_destroy(&event->mutex);
    }
    free(event);
    return NULL;
}

void jsmp_event_destroy(struct jsmp_event *event)
{
    if (!event)
        return;
    pthread_cond_destroy(&event->condition);
    pthread_mutex_destroy(&event->mutex);
    free(event);
}

void jsmp_event_set(struct jsmp_event *event)
{
    pthread_mutex_lock(&event->mutex);
    event->is_set = true;
    pthread_mutex_unlock(&event->mutex);
    pthread_cond_signal(&event->condition);
}

bool jsmp_event_wait(struct jsmp_event *event, uint64_t deadline)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&event->mutex);
    for (int result = 0; !event->is_set && result != ETIMEDOUT;)
        result = deadline == NEVER
                     ? pthread_cond_wait(&event->condition, &event->mutex)
                     : jsmp_condition_wait(&event->condition, &event->mutex, deadline);
    bool was_set = event->is_set;
    event->is_set = false;
    pthread_mutex_unlock(&event->mutex);
    pthread_setcancelstate(cancel_state, NULL);
    return was_set;
}

struct jsmp_worker {
    pthread_t thread;
    void (*run)(void *);
    void *argument;
};

void *jsmp_worker_main(void *worker)
{
    const struct jsmp_worker *self = worker;
    self->run(self->argument);
    return NULL;
}

int jsmp_worker_start(struct jsmp_worker **worker, void (*run)(void *), void *argument)
{
    struct jsmp_worker *made = calloc(1, sizeof *made);
    if (!made)
        return -ENOMEM;
    made->run = run;
    made->argument = argument;
    sigset_t before = jsmp_block_signals();
    int result = pthread_create(&made->thread, NULL, jsmp_worker_main, made);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (result)
        free(made);
    else
        *worker = made;
    return -result;
}

void jsmp_worker_join(struct jsmp_worker *worker)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_join(worker->thread, NULL);
    pthread_setcancelstate(cancel_state, NULL);
    free(worker);
}
