/*
 * Just after fork(), CPython counts the threads in /proc/self/stat, and warns if there are several.
 * Ours are safe to fork with, so such a count leaves them out. Chromium counts the links of
 * /proc/self/task before it enters its sandbox, and aborts. For that count, ours must really end.
 */
#include "libjitsampler/preload/thread_count.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/interpose.h"
#include "libjitsampler/posix/posix.h"
#include "libjitsampler/preload/session.h"

#define STATUS_PATH "/proc/self/stat"
#define SPACES_BEFORE_COUNT 18 /* after the program's name */
#define LINKS_WHEN_ALONE 3u
#define LEAVING_ATTEMPTS 1000 /* a millisecond apart */

static atomic_bool has_forked;

void thread_count_note_fork(void)
{
    atomic_store(&has_forked, true);
}

static FILE *without_workers(FILE *status)
{
    char text[2048] = "";
    char *count = fgets(text, sizeof text, status) ? strrchr(text, ')') : NULL;
    for (int i = 0; count && i < SPACES_BEFORE_COUNT; i++)
        count = strchr(count + 1, ' ');
    FILE *copy = count ? fmemopen(NULL, sizeof text, "w+") : NULL;
    if (copy) {
        char *rest;
        long threads = strtol(count, &rest, 10) - session_worker_count();
        fprintf(copy, "%.*s %ld%s", (int)(count - text), text, threads > 1 ? threads : 1, rest);
        fclose(status);
        status = copy;
    }
    rewind(status);
    return status;
}

static FILE *after_opening(FILE *file, const char *path)
{
    bool counts = file && strcmp(path, STATUS_PATH) == 0 && atomic_exchange(&has_forked, false);
    return counts ? without_workers(file) : file;
}

INTERPOSE(FILE *, fopen, const char *path, const char *mode)
{
    return after_opening(next_fopen()(path, mode), path);
}

#ifdef __GLIBC__
INTERPOSE(FILE *, fopen64, const char *path, const char *mode)
{
    return after_opening(next_fopen64()(path, mode), path);
}
#endif

/* Whether the count has changed. The kernel counts a thread for a moment after it was joined. */
static bool made_way(int result, int folder, const char *path)
{
    if (result != 0 || !path || strcmp(path, "self/task/") != 0 || !session_pause_while_alone())
        return false;
    struct stat tasks;
    struct timespec pause = to_timespec(MILLISECOND);
    for (int left = LEAVING_ATTEMPTS;
         left && fstatat(folder, "self/task", &tasks, 0) == 0 && tasks.st_nlink > LINKS_WHEN_ALONE;
         left--)
        nanosleep(&pause, NULL);
    return true;
}

#define INTERPOSE_FSTATAT(name, call, ...)                                                         \
    INTERPOSE(int, name, __VA_ARGS__, const char *path, void *status, int flags)                   \
    {                                                                                              \
        int result = (call);                                                                       \
        return made_way(result, folder, path) ? (call) : result;                                   \
    }

INTERPOSE_FSTATAT(fstatat, next_fstatat()(folder, path, status, flags), int folder)
#ifdef __GLIBC__
INTERPOSE_FSTATAT(fstatat64, next_fstatat64()(folder, path, status, flags), int folder)
/* For programs that were built before glibc 2.33. In that version, dlsym() does not find it. */
INTERPOSE_FSTATAT(__fxstatat64,
                  next___fxstatat64() ? next___fxstatat64()(version, folder, path, status, flags)
                                      : next_fstatat64()(folder, path, status, flags),
                  int version, int folder)
#endif
