/* The state of a writer. All that can change is under its lock, which these calls expect held. */
#ifndef LIBJITWRITER_WRITER_H
#define LIBJITWRITER_WRITER_H

#include <stdatomic.h>

#include "libjitwriter/records.h"
#include "libjitwriter/store.h"

/* A function that was logged. Its id, which is also its code_index, is its index plus 1. */
struct jitw_function {
    uintptr_t address;
    uint32_t size;
};

/* A move that waits for the end of a pause. */
struct jitw_waiting_move {
    uint64_t order; /* 0: this function has not moved */
    uint64_t id;
    uintptr_t address;
};

struct jitwriter {
    /* Fixed when it is opened. */
    uint32_t flags;
    struct jitw_store_options store_options;
    char *directory;

    struct jitw_lock lock;
    struct jitwriter *next; /* under the lock of the list of writers */
    atomic_bool paused;
    uint32_t pid;
    struct jitw_store store; /* in a child, not open until it is needed */

    struct jitw_function *functions;
    size_t function_count;
    size_t function_capacity;
    struct jitw_waiting_move *waiting_moves; /* NULL, or one for each function */
    uint64_t waiting_order;

    /* With JITWRITER_PERF_MAP. */
    struct jitw_file perf_map;
    char **names; /* one for each function */
    bool perf_map_cut;

    /* In a child: the records in the parent's dump that came before the fork. */
    struct jitw_file inherited;
    uint64_t inherited_size;
    uint64_t fork_time;
    size_t lost_functions; /* the first ids, if those records could not be read */

    /* A failure that cost no call its own record, for jitwriter_close() to report. */
    int late_error;
    const char *late_action;
};

/* open.c: copies a caller's size-prefixed struct, which may be from any release, into ours. */
JITW_INTERNAL int jitw_copy_struct(void *copy, size_t size, const void *original, size_t least,
                                   const char *name);

/* session.c: a dump's start and end, and what fork() does to it. */

/* If the writer has no dump, as in a new child, starts one. */
JITW_INTERNAL int jitw_need_dump(struct jitwriter *writer);
/* Starts the first dump. These two take the locks that they need. */
JITW_INTERNAL int jitw_begin_session(struct jitwriter *writer, const char *directory);
JITW_INTERNAL int jitw_end_session(struct jitwriter *writer);

/* inherit.c: copies the inherited records into the child's new dump. */
JITW_INTERNAL int jitw_copy_inherited(struct jitwriter *writer);

/* perf_map.c */
JITW_INTERNAL int jitw_start_perf_map(struct jitwriter *writer);
JITW_INTERNAL void jitw_stop_perf_map(struct jitwriter *writer);
JITW_INTERNAL void jitw_list_in_perf_map(struct jitwriter *writer, size_t index);

static inline void jitw_report_later(struct jitwriter *writer, int error, const char *action)
{
    if (!writer->late_error) {
        writer->late_error = error;
        writer->late_action = action;
    }
}

#endif
