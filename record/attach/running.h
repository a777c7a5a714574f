/*
 * A process that we did not start. It is held by descriptors, so nothing here can reach another
 * process that is later given its pid.
 */
#ifndef RECORD_ATTACH_RUNNING_H
#define RECORD_ATTACH_RUNNING_H

#include <sys/types.h>

#include "base/array.h"
#include "base/error.h"

struct running_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    bool is_executable;
    bool is_deleted;
    char *path; /* as the process sees it */
};

struct running {
    pid_t pid;
    pid_t inner_pid; /* what it calls itself, in its own pid namespace */
    uid_t uid;       /* effective, as we see them */
    gid_t gid;
    char *label;       /* "process 4242 (java)": the `file` of its errors */
    char *name;        /* "java" */
    char *temp_folder; /* its $TMPDIR, or else /tmp */
    int pidfd;         /* readable once it has ended */
    int proc;          /* its folder in /proc */
    int root;          /* its root directory, which stays usable after its end */
    ARRAY(struct running_mapping) mappings; /* of files, when it was opened */
};

struct running_list {
    struct running *items;
    size_t count, capacity;
};

/* Close it also after a failure. */
bool running_open(struct running *process, pid_t pid, struct error *error);
void running_close(struct running *process);

bool running_has_ended(const struct running *process);
/* Fails, and says which, if it has ended or is stopped or frozen. */
bool running_check(const struct running *process, struct error *error);

/* Whether it has a handler for the signal now. */
bool running_handles(const struct running *process, int signal);
/* Refuses unless running_check() and running_handles() hold. */
bool running_signal(const struct running *process, int signal, struct error *error);

/* All of a file such as "cmdline", with a NUL added; or NULL. `size` may be NULL. Free it. */
char *running_read(const struct running *process, const char *name, size_t *size);
/* A variable of the environment that it started with, or NULL. Free it. */
char *running_variable(const struct running *process, const char *name);
/* open() for a path as it sees it, with our rights. No link leads out of its root. */
int running_open_path(const struct running *process, const char *path, int flags);
void running_remove_path(const struct running *process, const char *path);

/* Shows `visit` each name in a folder such as "task". */
void running_list_folder(const struct running *process, const char *name,
                         void (*visit)(void *context, const char *entry), void *context);
/* The kernel keeps 15 bytes of a thread's name. */
bool running_has_thread(const struct running *process, const char *name);
/* The first of its mappings whose file's name starts so, or NULL. */
const struct running_mapping *running_mapping_named(const struct running *process,
                                                    const char *start);

#endif
