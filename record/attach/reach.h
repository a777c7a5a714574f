/* Acts as a running process would, and talks with it. Nothing here waits past its deadline. */
#ifndef RECORD_ATTACH_REACH_H
#define RECORD_ATTACH_REACH_H

#include <sys/socket.h>

#include "record/attach/running.h"
#include "record/deadline.h"

#define PATIENCE_MS 5000u /* for a process that should answer at once */

/* Returns a descriptor, or -1 with errno set. It runs in a fork, so it can change no memory. */
typedef int reach_job(const void *context);

/*
 * Runs `job` as the process's user, under its root and in its mount namespace.
 * Returns the job's descriptor, or -1 with errno set.
 */
int reach_as(const struct running *process, reach_job *job, const void *context,
             struct deadline deadline);
/* Likewise, and in its network namespace. The socket is a stream, and does not block. */
int reach_connect(const struct running *process, const void *address, socklen_t size,
                  struct deadline deadline);
/* This needs no network, and fails unless the process itself listens there. */
int reach_connect_path(const struct running *process, const char *path, struct deadline deadline);

/* The rest fail, and say which, once the process has ended or the deadline has passed. */

/* Waits a moment, for a loop that looks for something. */
bool reach_pause(const struct running *process, struct deadline deadline, struct error *error);
bool reach_send(const struct running *process, int socket, const void *bytes, size_t size,
                struct deadline deadline, struct error *error);
/* Returns how many bytes came, 0 if the other end has closed, or -1. */
ssize_t reach_receive(const struct running *process, int socket, void *bytes, size_t room,
                      struct deadline deadline, struct error *error);

#endif
