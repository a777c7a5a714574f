#include "record/standby/outsiders.h"

#include <dirent.h>
#include <sys/stat.h>
#include <time.h>

#include "agents/collector/program.h"
#include "agents/collector/settings.h"
#include "analysis/sources/live_process.h"
#include "base/number.h"
#include "base/text.h"
#include "libjitsampler/preload/lease.h"
#include "record/standby/stranger.h"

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

/* Anyone may read its size, which is 0 once it has ended, and the names of its threads. */
static bool lives_without_sampler(uint32_t pid)
{
    char *sizes = live_process_entry(pid, "statm");
    bool lives = strtoul(sizes, NULL, 10) > 0;
    free(sizes);
    return lives && !has_samplers_thread(pid);
}

static bool is_outsider(const struct outsiders *outsiders, uint32_t pid)
{
    char *program = string_format("/proc/%u/exe", (unsigned)pid);
    char *maps = is_this_program(program) ? NULL : live_process_entry(pid, "maps");
    /* The stack comes last, so the list is whole. The sampler's stub is mapped before libc. */
    bool is_outside = maps && strstr(maps, " [stack]\n") && !stranger_has_sampler(pid, maps) &&
                      (!program_takes_helpers(program) || strstr(maps, ABSENCE_SIGN) ||
                       (!strstr(maps, SAMPLER_LIBRARY) &&
                        (strstr(maps, "/libc.so") || strstr(maps, "/libc-2."))));
    if (maps && !*maps && outsiders->counts_unreadable)
        is_outside = lives_without_sampler(pid);
    free(maps);
    free(program);
    return is_outside;
}

static pid_list all_processes(void)
{
    pid_list pids = {0};
    DIR *all = opendir("/proc");
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        uint32_t pid = (uint32_t)strtoul(entry->d_name, NULL, 10);
        if (pid)
            *ARRAY_PUSH(&pids) = pid;
    }
    if (all)
        closedir(all);
    return pids;
}

struct outsiders outsiders_begin(uint32_t command, const char *folder)
{
    struct outsiders outsiders = {.mark = string_format(COLLECTOR_FOLDER "=%s", folder)};
    pid_list pids = all_processes();
    ARRAY_FOR_EACH(pid, &pids)
        *number_map_at(&outsiders.known, *pid, 0) = *pid == command;
    free(pids.items);
    return outsiders;
}

/* An orphan has only its environment to show, and a process that cleared that only its parent. */
static bool is_descendant(struct outsiders *outsiders, uint32_t pid)
{
    const uint64_t *known = number_map_find(&outsiders->known, pid, 0);
    if (known)
        return *known;
    const uint64_t *parent = number_map_find(&outsiders->known, live_process_read(pid).parent, 0);
    bool is_one = (parent && *parent) || live_process_has_variable(pid, outsiders->mark);
    *number_map_at(&outsiders->known, pid, 0) = is_one;
    return is_one;
}

void outsiders_add(struct outsiders *outsiders, pid_list *found)
{
    pid_list pids = all_processes();
    struct number_map living = {0};
    ARRAY_FOR_EACH(pid, &pids) {
        bool is_ours = is_descendant(outsiders, *pid);
        *number_map_at(&living, *pid, 0) = is_ours;
        if (is_ours && is_outsider(outsiders, *pid))
            *ARRAY_PUSH(found) = *pid;
    }
    number_map_free(&outsiders->known);
    outsiders->known = living;
    free(pids.items);
}

static uint64_t own_cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

bool outsiders_add_if_due(struct outsiders *outsiders, pid_list *found)
{
    struct deadline *next = &outsiders->next;
    if (deadline_milliseconds_left(*next))
        return false;
    uint64_t start = own_cpu_time();
    outsiders_add(outsiders, found);
    next->time = max_u64(next->time, saturating_subtract(deadline_in(0).time, MOST_SAVED)) +
                 (own_cpu_time() - start) * PAUSE_PER_COST;
    return true;
}

bool outsider_is_running(struct outsiders *outsiders)
{
    pid_list found = {0};
    outsiders_add_if_due(outsiders, &found);
    free(found.items);
    return found.count;
}

void outsiders_free(struct outsiders *outsiders)
{
    free(outsiders->mark);
    number_map_free(&outsiders->known);
}
