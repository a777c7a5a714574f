/*
 * Just after fork(), CPython counts the threads in /proc/self/stat, and warns if there are several.
 * Ours are safe to fork with, so such a count leaves them out.
 */
#include "libjitsampler/preload/thread_count.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/interpose.h"
#include "libjitsampler/preload/session.h"

#define STATUS_PATH "/proc/self/stat"
#define SPACES_BEFORE_COUNT 18 /* after the program's name */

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
