#include "record/standby/outsiders.h"

#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#include "agents/collector/program.h"
#include "analysis/sources/live_process.h"
#include "base/number.h"
#include "base/text.h"
#include "record/preload.h"

#define PAUSE_PER_COST 50u

typedef ARRAY(uint32_t) pid_list;

/* The command is a copy of this program until its exec. */
static bool is_this_program(const char *path)
{
    struct stat ours, theirs;
    return stat("/proc/self/exe", &ours) == 0 && stat(path, &theirs) == 0 &&
           ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

static bool is_outsider(uint32_t pid)
{
    char *program = string_format("/proc/%u/exe", (unsigned)pid);
    char *maps = is_this_program(program) ? NULL : live_process_entry(pid, "maps");
    /* The stack comes last, so the list is whole. A loader maps the sampler before the C library.
     */
    bool is_outside =
        maps && strstr(maps, " [stack]\n") && !strstr(maps, "/" SAMPLER_LIBRARY) &&
        (strstr(maps, "/libc.so") || strstr(maps, "/libc-2.") || !program_takes_helpers(program));
    free(maps);
    free(program);
    return is_outside;
}

static void add_children(pid_list *pids, uint32_t parent)
{
    char *folder = string_format("/proc/%u/", (unsigned)parent);
    char *pattern = string_format("%stask/*/children", folder);
    glob_t lists = {0};
    glob(pattern, GLOB_NOSORT, NULL, &lists);
    for (size_t i = 0; i < lists.gl_pathc; i++) {
        char *list = live_process_entry(parent, lists.gl_pathv[i] + strlen(folder));
        char *rest = list;
        for (uint32_t child; (child = (uint32_t)strtoul(rest, &rest, 10));)
            *ARRAY_PUSH(pids) = child;
        free(list);
    }
    globfree(&lists);
    free(pattern);
    free(folder);
}

static uint64_t own_cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

bool outsider_is_running(struct outsider_search *search)
{
    if (deadline_milliseconds_left(search->next))
        return false;
    uint64_t start = own_cpu_time();
    pid_list pids = {0};
    *ARRAY_PUSH(&pids) = search->command;
    while (pids.count && !is_outsider(*ARRAY_LAST(&pids)))
        add_children(&pids, pids.items[--pids.count]);
    free(pids.items);
    search->next = deadline_in((own_cpu_time() - start) * PAUSE_PER_COST / MILLISECOND);
    return pids.count;
}
