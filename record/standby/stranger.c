#include "record/standby/stranger.h"

#include "analysis/sources/live_process.h"
#include "base/files/text_file.h"
#include "perfdata/sideband.h"
#include "record/preload.h"

/* Such as "400000-401000 r-xp 00001000 fe:00 1234   /bin/sh". */
static struct mmap_event parse_mapping(uint32_t pid, char *line)
{
    struct mmap_event event = {.pid = pid, .tid = pid, .start = strtoull(line, &line, 16)};
    event.size = strtoull(line + 1, &line, 16) - event.start;
    event.protection = (line[1] == 'r' ? PERFDATA_PROT_READ : 0) |
                       (line[2] == 'w' ? PERFDATA_PROT_WRITE : 0) |
                       (line[3] == 'x' ? PERFDATA_PROT_EXEC : 0);
    event.flags = line[4] == 's' ? PERFDATA_MAP_SHARED : PERFDATA_MAP_PRIVATE;
    event.file_offset = strtoull(line + strlen(" rwxp"), &line, 16);
    event.identity.major = (uint32_t)strtoul(line, &line, 16);
    event.identity.minor = (uint32_t)strtoul(line + 1, &line, 16);
    event.identity.inode = strtoull(line, &line, 10);
    event.path = line + strspn(line, " ");
    if (!*event.path) {
        event.path = "//anon";
        event.file_offset = event.start;
    }
    return event;
}

void stranger_describe(uint32_t pid, uint64_t time, const struct recording *layout,
                       struct buffer *records)
{
    char *name = live_process_entry(pid, "comm");
    char *maps = live_process_entry(pid, "maps");
    name[strcspn(name, "\n")] = '\0';
    if (*maps && !strstr(maps, "/" SAMPLER_LIBRARY)) {
        comm_event_append(layout, records, &(struct comm_event){pid, pid, false, name}, time);
        char *rest = maps;
        for (char *line; (line = text_file_next_line(&rest));) {
            struct mmap_event event = parse_mapping(pid, line);
            if (event.protection & PERFDATA_PROT_EXEC)
                mmap_event_append(layout, records, &event, time);
        }
    }
    free(maps);
    free(name);
}
