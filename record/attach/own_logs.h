/* The dumps and the perf map that a running process writes of its own accord. */
#ifndef RECORD_ATTACH_OWN_LOGS_H
#define RECORD_ATTACH_OWN_LOGS_H

#include "record/attach/running.h"
#include "record/workspace.h"

struct own_log {
    int fd;
    char *name; /* for its copy */
};

struct own_logs {
    ARRAY(struct own_log) list;
};

/* Opens them, so that they can be read even if the process and its container are gone. */
struct own_logs own_logs_open(const struct running *process);
void own_logs_copy(const struct own_logs *logs, const struct workspace *workspace);
void own_logs_close(struct own_logs *logs);

/* Opens the regular file at the process's path, if that is its user's or root's; else gives -1. */
int open_log(const struct running *process, const char *path);

#endif
