/*
 * How long an agent that `jitdump record -p` has loaded may log: while the file "lease" in its
 * folder is locked. The kernel gives up that lock however jitdump ends.
 */
#ifndef AGENTS_LEASE_H
#define AGENTS_LEASE_H

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static inline int lease_open(const char *folder)
{
    char path[PATH_MAX + sizeof "/lease"];
    snprintf(path, sizeof path, "%s/lease", folder);
    return open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

static inline bool lease_is_held_in(const char *folder)
{
    int fd = lease_open(folder);
    if (fd < 0)
        return false;
    bool is_held = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(fd);
    return is_held;
}

struct lease_watch {
    int fd;
    void (*on_end)(void *context);
    void *context;
};

static inline void *lease_wait(void *argument)
{
    struct lease_watch watch = *(struct lease_watch *)argument;
    free(argument);
    while (flock(watch.fd, LOCK_SH) != 0 && errno == EINTR)
        continue;
    close(watch.fd);
    watch.on_end(watch.context);
    return NULL;
}

/* Calls `on_end` from a thread of its own, which takes no signals. False, with errno, if it can't.
 */
static inline bool lease_watch(const char *folder, void (*on_end)(void *context), void *context)
{
    int fd = lease_open(folder);
    struct lease_watch *watch = fd < 0 ? NULL : malloc(sizeof *watch);
    int error = errno;
    if (watch) {
        *watch = (struct lease_watch){fd, on_end, context};
        sigset_t all, before;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        pthread_t thread;
        error = pthread_create(&thread, NULL, lease_wait, watch);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
        if (!error)
            return pthread_detach(thread) == 0;
    }
    free(watch);
    if (fd >= 0)
        close(fd);
    errno = error;
    return false;
}

#endif
