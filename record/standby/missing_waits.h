/*
 * Finds a process that --wall-clock does not cover. Missing CPU time shows in the kernel's totals,
 * but missing waits would leave no trace.
 */
#ifndef RECORD_STANDBY_MISSING_WAITS_H
#define RECORD_STANDBY_MISSING_WAITS_H

#include "record/child.h"
#include "record/request.h"
#include "record/standby/outsiders.h"

/* All zeros has found none. */
struct missing_waits {
    struct outsiders outsiders;
    uint32_t pid;
    char *name;
};

/* For a command that has yet to start, and its run's folder. */
void missing_waits_begin(struct missing_waits *waits, const struct child *command,
                         const char *folder);
/* Returns once it has found one, at the deadline, or when the command has ended. */
void missing_waits_watch(struct missing_waits *waits, struct child *command,
                         struct deadline deadline);
void missing_waits_tell(const struct missing_waits *waits, const struct record_request *request);
void missing_waits_free(struct missing_waits *waits);

#endif
