/*
 * A private folder that a running process can reach, and that belongs to its user. It holds the
 * helper that the process loads, the dump that it writes, and the lease.
 *
 * The lease is the file "lease" there, on which we hold an exclusive flock(). An agent logs only
 * while that is so: it waits in flock(LOCK_SH) on a thread of its own, or tries it now and then
 * with LOCK_NB. The kernel gives up the lock for us, however we end.
 */
#ifndef RECORD_ATTACH_FOOTHOLD_H
#define RECORD_ATTACH_FOOTHOLD_H

#include "record/attach/running.h"

/* All zeros is one that was never made. */
struct foothold {
    char *path; /* as the process sees it */
    int fd;
    int parent;
    int lease;
};

/* Chooses a place from which the process can load code. Remove it also after a failure. */
bool foothold_create(struct foothold *foothold, const struct running *process, struct error *error);
/* These two put a file there, and return its path as the process sees it, or NULL. Free it. */
char *foothold_add(const struct foothold *foothold, const struct running *process, const char *name,
                   const void *bytes, size_t size, struct error *error);
/* `name` is as for find_helper(). */
char *foothold_add_helper(const struct foothold *foothold, const struct running *process,
                          const char *name, struct error *error);
void foothold_end_lease(const struct foothold *foothold);
/* Shows `keep` each regular file in it, and removes it all. */
void foothold_remove(struct foothold *foothold,
                     void (*keep)(int fd, const char *name, const void *context),
                     const void *context);

#endif
