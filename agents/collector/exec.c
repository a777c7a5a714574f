/* Passes our libraries on to the programs that can load them, and tells `record` of the others. */
#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <paths.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agents/collector/host.h"
#include "agents/collector/offers.h"
#include "agents/collector/preloads.h"
#include "agents/collector/program.h"
#include "agents/collector/run.h"
#include "base/interpose.h"

typedef char *const *words;

static void announce(const char *program, bool search_path, words environment)
{
    if (run_standby_waits() && program &&
        !preloads_reach_sampler(program, search_path, environment))
        run_call_standby();
}

/* On the stack, because a child of vfork() may not allocate. */
#define PREPARE_START(program, search_path, environment)                                           \
    do {                                                                                           \
        int before = errno;                                                                        \
        struct preload_change change = preloads_plan(program, search_path, environment);           \
        if (change.room)                                                                           \
            (environment) = preloads_change(change, program, environment, alloca(change.room));    \
        announce(program, search_path, environment);                                               \
        errno = before;                                                                            \
    } while (0)

#define INTERPOSE_START(name, search_path, arguments, ...)                                         \
    INTERPOSE(int, name, __VA_ARGS__, words command, words environment)                            \
    {                                                                                              \
        PREPARE_START(program, search_path, environment);                                          \
        return next_##name() arguments; /* NOLINT(bugprone-macro-parentheses) */                   \
    }

#define INTERPOSE_SPAWN(name, search_path)                                                         \
    INTERPOSE_START(name, search_path, (pid, program, actions, attributes, command, environment),  \
                    pid_t *pid, const char *program, const posix_spawn_file_actions_t *actions,    \
                    const posix_spawnattr_t *attributes)

INTERPOSE_START(execve, false, (program, command, environment), const char *program)
INTERPOSE_START(execvpe, true, (program, command, environment), const char *program)
INTERPOSE_SPAWN(posix_spawn, false)
INTERPOSE_SPAWN(posix_spawnp, true)

#define DESCRIPTORS "/proc/self/fd/"
#define ROOM_FOR_DESCRIPTOR (sizeof DESCRIPTORS "4294967295/")

/* The file that execveat() would run, or NULL. A handler's stack may be too small for snprintf().
 */
static const char *path_at(char *path, int fd, const char *name)
{
    if (!name || *name == '/' || fd == AT_FDCWD)
        return name;
    char *end = stpcpy(path, DESCRIPTORS);
    for (unsigned place = 1000000000; place; place /= 10)
        if ((unsigned)fd >= place || place == 1)
            *end++ = (char)('0' + (unsigned)fd / place % 10);
    stpcpy(stpcpy(end, *name ? "/" : ""), name);
    return path;
}

INTERPOSE(int, fexecve, int fd, words command, words environment)
{
    char path[ROOM_FOR_DESCRIPTOR];
    const char *program = path_at(path, fd, "");
    PREPARE_START(program, false, environment);
    return next_fexecve()(fd, command, environment);
}

#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 34
INTERPOSE(int, execveat, int fd, const char *name, words command, words environment, int flags)
{
    size_t length = name ? strnlen(name, PATH_MAX) : 0;
    char *path = alloca(ROOM_FOR_DESCRIPTOR + length);
    const char *program = length < PATH_MAX ? path_at(path, fd, name) : NULL;
    PREPARE_START(program, false, environment);
    return next_execveat()(fd, name, command, environment, flags);
}
#endif

EXPORT(int, execv, const char *program, words command)
{
    int before = errno;
    char *option = command && *command ? offered_erlang_option(program) : NULL;
    errno = before;
    if (!option)
        return our_execve(program, command, environ);
    size_t count = 0;
    while (command[count])
        count++;
    char **longer = alloca((count + 3) * sizeof *longer);
    longer[0] = command[0];
    longer[1] = option;
    longer[2] = (char *)"true";
    memcpy(longer + 3, command + 1, count * sizeof *longer);
    return our_execve(program, longer, environ);
}

EXPORT(int, execvp, const char *program, words command)
{
    return our_execvpe(program, command, environ);
}

static int exec_list(execve_function *exec, bool lists_environment, const char *program,
                     char *first, va_list rest)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *word = first; word; word = va_arg(counted, char *))
        count++;
    va_end(counted);
    char **command = alloca((count + 1) * sizeof *command);
    command[0] = first;
    for (size_t i = 1; i <= count; i++)
        command[i] = va_arg(rest, char *);
    return exec(program, command, lists_environment ? va_arg(rest, words) : environ);
}

#define EXPORT_LISTED(name, exec, lists_environment)                                               \
    EXPORT(int, name, const char *program, char *first, ...)                                       \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(exec, lists_environment, program, first, rest);                     \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

EXPORT_LISTED(execl, our_execve, false)
EXPORT_LISTED(execle, our_execve, true)
EXPORT_LISTED(execlp, our_execvpe, false)

/* The C library starts the shell for these without going through the functions above. */
static char *prepare_shell(const char *line)
{
    int before = errno;
    char *changed = line ? preloads_for_shell(line) : NULL;
    if (!changed)
        announce(_PATH_BSHELL, false, environ);
    errno = before;
    return changed;
}

INTERPOSE(int, system, const char *line)
{
    char *changed = prepare_shell(line);
    int status = next_system()(changed ? changed : line);
    free(changed);
    return status;
}

INTERPOSE(FILE *, popen, const char *line, const char *mode)
{
    char *changed = prepare_shell(line);
    FILE *stream = next_popen()(changed ? changed : line, mode);
    free(changed);
    return stream;
}

/* Go starts programs by bare system calls, with the environment that it had at first. */
static bool is_go(void)
{
    return host_exports("_cgo_topofstack") || program_fit("/proc/self/exe", false) == OWN_RUNTIME;
}

__attribute__((constructor)) static void settle_in(void)
{
    int before = errno;
    bool runs_go = is_go();
    preloads_settle(runs_go);
    /* Go also exits by a bare system call, so only the kernel has its last samples. */
    if (runs_go && run_standby_waits())
        run_call_standby();
    /* QEMU hands its environment to the guest, whose loader would complain of our libraries. */
    if (is_qemu(program_invocation_name))
        preloads_leave(program_invocation_name);
    errno = before;
}
