/*
 * Finds a program that runs without the sampler, however it was started. The collector announces
 * most of them beforehand, but it cannot see a bare system call.
 */
#ifndef RECORD_STANDBY_OUTSIDERS_H
#define RECORD_STANDBY_OUTSIDERS_H

#include <stdbool.h>

#include "base/number_map.h"
#include "record/deadline.h"

typedef ARRAY(uint32_t) pid_list;

struct outsiders {
    char *mark; /* the entry that the command's descendants have in their environment */
    struct number_map known; /* for each pid at the last look, whether it is one of those */
    struct deadline next;
    bool counts_unreadable; /* such as set-user-id programs, which the kernel would not sample */
};

/* For a command that has yet to start, and its run's folder. */
struct outsiders outsiders_begin(uint32_t command, const char *folder);
/* Adds those among the command and its descendants, also if their parent has ended. */
void outsiders_add(struct outsiders *outsiders, pid_list *found);
/* The same, but it skips looks, so as to take at most 2% of a CPU. Returns whether it looked. */
bool outsiders_add_if_due(struct outsiders *outsiders, pid_list *found);
/* Whether such a look finds one. */
bool outsider_is_running(struct outsiders *outsiders);
void outsiders_free(struct outsiders *outsiders);

#endif
