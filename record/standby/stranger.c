#include "record/standby/stranger.h"

#include <dirent.h>

#include "agents/collector/settings.h"
#include "analysis/sources/live_process.h"
#include "base/files/text_file.h"
#include "base/text.h"
#include "libjitsampler/preload/lease.h"
#include "perfdata/sideband.h"

bool has_samplers_thread(uint32_t pid)
{
    char *path = string_format("/proc/%u/task", (unsigned)pid);
    DIR *threads = opendir(path);
    bool has = false;
    for (const struct dirent *thread; threads && !has && (thread = readdir(threads));) {
        char *name = live_process_name((uint32_t)strtoul(thread->d_name, NULL, 10));
        has = text_starts_with(name, SAMPLER_THREAD_PREFIX);
        free(name);
    }
    if (threads)
        closedir(threads);
    free(path);
    return has;
}

/* The library stays in a process that the sampler has left, but its threads do not. */
bool stranger_has_sampler(uint32_t pid, const char *maps)
{
    return strstr(maps, "/" SAMPLER_LIBRARY) && has_samplers_thread(pid);
}

void stranger_describe(uint32_t pid, uint64_t time, const struct recording *layout,
                       struct buffer *records)
{
    char *name = live_process_name(pid);
    char *maps = live_process_entry(pid, "maps");
    if (*maps && !stranger_has_sampler(pid, maps)) {
        comm_event_append(layout, records, &(struct comm_event){pid, pid, false, name}, time);
        char *rest = maps;
        for (char *line; (line = text_file_next_line(&rest));) {
            struct mmap_event event = live_process_parse_mapping(pid, line);
            if (event.protection & PERFDATA_PROT_EXEC)
                mmap_event_append(layout, records, &event, time);
        }
    }
    free(maps);
    free(name);
}
