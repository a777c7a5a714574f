/* Stands in for the C library's functions that change the process in a way that the sampler minds.
 */
#include <alloca.h>
#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/interpose.h"
#include "libjitsampler/posix/posix.h"
#include "libjitsampler/preload/actions.h"
#include "libjitsampler/preload/leaving.h"
#include "libjitsampler/preload/session.h"
#include "libjitsampler/preload/thread_count.h"
#include "libjitsampler/sigprof/handler.h"

#define LARGEST_MARKER (64u << 10) /* one page, on any CPU */
#define LEAVE_GROUP_ATTEMPTS 50

/* Processes. A fork handler would run too early: an allocator's own might not have run yet. */

/* Our locks are held meanwhile, and a handler that called exit() would wait for them. */
#define INTERPOSE_FORK(name, arguments, ...)                                                       \
    INTERPOSE(pid_t, name, __VA_ARGS__)                                                            \
    {                                                                                              \
        if (!session_is_ours())                                                                    \
            return next_##name() arguments;                                                        \
        sigset_t before = jsmp_block_signals();                                                    \
        pid_t child = next_##name() arguments;                                                     \
        if (child == 0)                                                                            \
            session_restart_after_fork();                                                          \
        if (child > 0)                                                                             \
            thread_count_note_fork();                                                              \
        pthread_sigmask(SIG_SETMASK, &before, NULL);                                               \
        return child;                                                                              \
    }

INTERPOSE_FORK(fork, (), void)
INTERPOSE_FORK(forkpty, (master, name, settings, size), int *master, char *name,
               const void *settings, const void *size)

INTERPOSE(int, daemon, int keep_directory, int keep_streams)
{
    bool sampled = session_is_ours();
    session_flush();
    int result = next_daemon()(keep_directory, keep_streams);
    if (sampled && !session_is_ours())
        session_restart_after_fork();
    return result;
}

/* These end the program without running its destructors. */

#define INTERPOSE_EXEC(name, arguments, ...)                                                       \
    INTERPOSE(int, name, __VA_ARGS__)                                                              \
    {                                                                                              \
        session_finish();                                                                          \
        struct sigaction ours;                                                                     \
        bool is_ignored = actions_pass_on_ignoring(&ours);                                         \
        int result = next_##name() arguments;                                                      \
        if (is_ignored)                                                                            \
            actions_take_back(&ours);                                                              \
        session_undo_finish();                                                                     \
        return result;                                                                             \
    }

typedef char *const words[];
INTERPOSE_EXEC(execv, (path, arguments), const char *path, words arguments)
INTERPOSE_EXEC(execvp, (name, arguments), const char *name, words arguments)
INTERPOSE_EXEC(execve, (path, arguments, all), const char *path, words arguments, words all)
INTERPOSE_EXEC(execvpe, (name, arguments, all), const char *name, words arguments, words all)
INTERPOSE_EXEC(fexecve, (fd, arguments, all), int fd, words arguments, words all)
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 34
INTERPOSE_EXEC(execveat, (fd, path, arguments, all, flags), int fd, const char *path,
               words arguments, words all, int flags)
#endif

/* The C library's own execl() and the like do not go through the functions above. */
static int exec_listed(execve_function *exec, const char *path, const char *first, va_list *rest,
                       bool lists_environment)
{
    va_list counted;
    va_copy(counted, *rest);
    size_t count = 0;
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char **arguments = alloca((count + 1) * sizeof *arguments); /* a handler may not allocate */
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(*rest, char *);
    return exec(path, arguments, lists_environment ? va_arg(*rest, char **) : environ);
}

#define INTERPOSE_LISTED_EXEC(name, exec, lists_environment)                                       \
    INTERPOSE(int, name, const char *path, const char *first, ...)                                 \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_listed(exec, path, first, &rest, lists_environment);                     \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

INTERPOSE_LISTED_EXEC(execl, our_execve, false)
INTERPOSE_LISTED_EXEC(execle, our_execve, true)
INTERPOSE_LISTED_EXEC(execlp, our_execvpe, false)

INTERPOSE(void, _exit, int status)
{
    session_flush();
    next__exit()(status);
}

INTERPOSE(void, _Exit, int status)
{
    session_flush();
    next__Exit()(status);
}

/*
 * Namespaces. The kernel refuses some to a process with several threads, and counts a thread for a
 * moment after it was joined.
 */

static bool should_retry(int result, int *attempts)
{
    if (result == 0 || errno != EINVAL || ++*attempts == LEAVE_GROUP_ATTEMPTS)
        return false;
    struct timespec pause = to_timespec(MILLISECOND);
    nanosleep(&pause, NULL);
    return true;
}

#define WITHOUT_WORKERS(needed, call)                                                              \
    do {                                                                                           \
        if (!(needed) || !session_is_ours())                                                       \
            return call;                                                                           \
        session_pause();                                                                           \
        int result;                                                                                \
        for (int attempts = 0; should_retry(result = (call), &attempts);)                          \
            continue;                                                                              \
        session_resume();                                                                          \
        return result;                                                                             \
    } while (0)

INTERPOSE(int, unshare, int flags)
{
    WITHOUT_WORKERS(flags & (CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM),
                    next_unshare()(flags));
}

INTERPOSE(int, setns, int fd, int kinds)
{
    WITHOUT_WORKERS(kinds != CLONE_NEWNET, next_setns()(fd, kinds));
}

/*
 * Ids. The C library changes them on every thread, and aborts if that works on only some. But
 * capabilities belong to a thread, and a program that has one changes only its own.
 */

#define INTERPOSE_ID_CHANGE(name, arguments, ...)                                                  \
    INTERPOSE(int, name, __VA_ARGS__)                                                              \
    {                                                                                              \
        session_before_changing_ids();                                                             \
        int result = next_##name() arguments;                                                      \
        session_after_changing_ids();                                                              \
        leave_if_limits_are_tight();                                                               \
        return result;                                                                             \
    }

INTERPOSE_ID_CHANGE(setuid, (id), uid_t id)
INTERPOSE_ID_CHANGE(setgid, (id), gid_t id)
INTERPOSE_ID_CHANGE(seteuid, (id), uid_t id)
INTERPOSE_ID_CHANGE(setegid, (id), gid_t id)
INTERPOSE_ID_CHANGE(setreuid, (real, effective), uid_t real, uid_t effective)
INTERPOSE_ID_CHANGE(setregid, (real, effective), gid_t real, gid_t effective)
INTERPOSE_ID_CHANGE(setresuid, (real, effective, saved), uid_t real, uid_t effective, uid_t saved)
INTERPOSE_ID_CHANGE(setresgid, (real, effective, saved), gid_t real, gid_t effective, gid_t saved)
INTERPOSE_ID_CHANGE(setgroups, (count, groups), size_t count, const gid_t *groups)
INTERPOSE_ID_CHANGE(initgroups, (user, group), const char *user, gid_t group)

/* Mappings that may come and go between two of the recorder's scans. */

INTERPOSE(int, dlclose, void *library)
{
    session_flush();
    int result = next_dlclose()(library);
    session_flush();
    return result;
}

static void *after_mapping(void *address, size_t size, int protection, int fd, int64_t offset)
{
    if (protection & PROT_EXEC && fd >= 0 && offset == 0 && size <= LARGEST_MARKER &&
        address != MAP_FAILED)
        session_flush();
    return address;
}

/* An allocator maps memory before any constructor has run, and dlsym() may allocate. */
#if defined(__LP64__) && !defined(__s390__)
#define MAP(name, ...)                                                                             \
    (found_##name ? found_##name(__VA_ARGS__) : (void *)syscall(SYS_mmap, __VA_ARGS__))
#else
#define MAP(name, ...) next_##name()(__VA_ARGS__)
#endif

#ifdef __GLIBC__
typedef long plain_offset;
#else
typedef int64_t plain_offset;
#endif

INTERPOSE(void *, mmap, void *hint, size_t size, int protection, int flags, int fd,
          plain_offset offset)
{
    return after_mapping(MAP(mmap, hint, size, protection, flags, fd, offset), size, protection, fd,
                         offset);
}

INTERPOSE(void *, mmap64, void *hint, size_t size, int protection, int flags, int fd,
          int64_t offset)
{
    return after_mapping(MAP(mmap64, hint, size, protection, flags, fd, offset), size, protection,
                         fd, offset);
}
