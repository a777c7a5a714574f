/* Locks, threads and the environment, on Linux and macOS. */
#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "libjitwriter/unix.h"

#define STAND_BACK_NANOSECONDS 20000

/*
 * Two threads that log in bursts would hand the lock, and the cache lines behind it, back and forth
 * for every record, at three times the cost. So the later one first lets the other get on.
 */
static void stand_back(void)
{
    int saved_errno = errno;
    nanosleep(&(struct timespec){.tv_nsec = STAND_BACK_NANOSECONDS}, NULL);
    errno = saved_errno;
}

void jitw_lock(struct jitw_lock *lock)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (pthread_mutex_trylock(&lock->mutex) != 0) {
        stand_back();
        pthread_mutex_lock(&lock->mutex);
    }
    lock->cancel_state = cancel_state;
}

void jitw_unlock(struct jitw_lock *lock)
{
    int cancel_state = lock->cancel_state;
    pthread_mutex_unlock(&lock->mutex);
    pthread_setcancelstate(cancel_state, &cancel_state);
}

int jitw_watch_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    /* An allocator may add its own on first use. We allocate under our locks, so it goes first. */
    void *volatile first_allocation = malloc(1);
    free(first_allocation);
    return -pthread_atfork(before, in_parent, in_child);
}

/* Not _Thread_local: in a library that dlopen() loaded, glibc aborts if it has no memory for it. */
static pthread_key_t thread_key;
static bool have_thread_key;

static void create_thread_key(void)
{
    have_thread_key = pthread_key_create(&thread_key, free) == 0;
}

struct jitw_thread *jitw_this_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_thread_key);
    if (!have_thread_key)
        return NULL;
    struct jitw_thread *thread = pthread_getspecific(thread_key);
    if (thread)
        return thread;
    thread = calloc(1, sizeof *thread);
    if (thread && pthread_setspecific(thread_key, thread) != 0) {
        free(thread);
        return NULL;
    }
    return thread;
}

uint32_t jitw_process_id(void)
{
    return (uint32_t)getpid();
}

const char *jitw_environment(const char *name)
{
    const char *value = jitw_is_privileged() ? NULL : getenv(name);
    return value && *value ? value : NULL;
}

int jitw_resolve_directory(const char *directory, char **absolute)
{
    *absolute = realpath(directory, NULL);
    return *absolute ? 0 : -errno;
}

void jitw_default_directories(const char *directories[JITW_DEFAULT_DIRECTORIES])
{
    directories[0] = ".";
    directories[1] = jitw_environment("TMPDIR");
    directories[2] = "/tmp";
}
