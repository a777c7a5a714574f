/*
 * Which recorded process wrote a record of a dump. Children may append to their parent's dump, and
 * in a container the dump's pids are not the recording's.
 */
#ifndef ANALYSIS_PID_RESOLVER_H
#define ANALYSIS_PID_RESOLVER_H

#include "analysis/child_pool.h"
#include "analysis/sources/sources.h"

struct pid_resolver {
    const struct processes *processes;
    const struct source *source;
    uint32_t inner_pid; /* of the source's process, as it saw itself */
    bool in_container;
    struct number_map inner_children; /* by inner pid: a process, or NO_INDEX */
    struct child_pool unassigned;
    uint32_t last;
    struct number_map *pids_in_doubt;
};

/*
 * `pids_in_doubt` gets each pid that several processes had within the error of a record's time,
 * with the earliest time that such a record may have.
 */
struct pid_resolver pid_resolver_begin(const struct processes *processes,
                                       const struct source *source,
                                       struct number_map *pids_in_doubt);
void pid_resolver_end(struct pid_resolver *resolver);

/* `time` is the recording's. NO_INDEX if the process was not recorded, or cannot be told. */
uint32_t pid_resolve(struct pid_resolver *resolver, uint32_t pid, uint64_t time);

#endif
