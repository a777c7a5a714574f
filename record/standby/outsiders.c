#include "record/standby/outsiders.h"

#include <glob.h>
#include <sys/stat.h>
#include <time.h>

#include "agents/collector/program.h"
#include "analysis/sources/live_process.h"
#include "base/number.h"
#include "base/text.h"
#include "record/preload.h"

#define PAUSE_PER_COST 50u
/* Time to spare is saved up to this much, so that a few costly looks cause no pause. */
#define MOST_SAVED (10 * SECOND)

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
    /* The stack comes last, so the list is whole. The sampler's stub is mapped before libc. */
    bool is_outside =
        maps && strstr(maps, " [stack]\n") && !strstr(maps, SAMPLER_LIBRARY) &&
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

void outsiders_add(pid_list *found, uint32_t command)
{
    pid_list left = {0};
    *ARRAY_PUSH(&left) = command;
    while (left.count) {
        uint32_t pid = left.items[--left.count];
        if (is_outsider(pid))
            *ARRAY_PUSH(found) = pid;
        add_children(&left, pid);
    }
    free(left.items);
}

static uint64_t own_cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

bool outsider_is_running(uint32_t command, struct deadline *next)
{
    if (deadline_milliseconds_left(*next))
        return false;
    uint64_t start = own_cpu_time();
    pid_list found = {0};
    outsiders_add(&found, command);
    free(found.items);
    next->time = max_u64(next->time, saturating_subtract(deadline_in(0).time, MOST_SAVED)) +
                 (own_cpu_time() - start) * PAUSE_PER_COST;
    return found.count;
}
