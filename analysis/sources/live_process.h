/* What /proc says of the process that has a pid now. */
#ifndef ANALYSIS_SOURCES_LIVE_PROCESS_H
#define ANALYSIS_SOURCES_LIVE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

#include "perfdata/sideband.h"

struct live_process {
    uint32_t pid;       /* 0 if there is none */
    uint32_t inner_pid; /* as it sees itself, in a container */
    uint32_t user;      /* who owns the files that it makes */
    uint64_t start;     /* in nanoseconds since 1970 */
    uint32_t parent;
};

struct live_process live_process_read(uint32_t pid);
/* The text of a file such as "maps". Empty if the process is gone. Free the result. */
char *live_process_entry(uint32_t pid, const char *name);
/* Its command's name, or a thread's. Empty if it is gone. Free the result. */
char *live_process_name(uint32_t pid);
/* Whether it started with this NAME=VALUE. */
bool live_process_has_variable(uint32_t pid, const char *entry);
/* A line such as "400000-401000 r-xp 00001000 fe:00 1234   /bin/sh". The path points into it. */
struct mmap_event live_process_parse_mapping(uint32_t pid, char *line);
/* Whether it waits for an event, and not for a CPU or a disk. */
bool live_process_is_asleep(uint32_t pid);

#endif
