/* The state of a writer. All that can change is under its lock, which these calls expect held. */
#ifndef LIBJITWRITER_WRITER_H
#define LIBJITWRITER_WRITER_H

#include <stdatomic.h>

#include "libjitwriter/cpu.h"
#include "libjitwriter/gaps.h"
#include "libjitwriter/records.h"
#include "libjitwriter/starts.h"
#include "libjitwriter/store.h"

/* A load that was logged. Its id, which is also its code_index, is its index plus 1. */
struct jitw_function {
    uintptr_t address;
    uint32_t size;
    uint32_t newest;   /* the id of its last patch, or its own */
    uint32_t next_kin; /* an id: parts, patches or an object's functions form a ring */
    bool is_removed;
    bool is_in_object;
};

/* A move that waits for the end of a pause, or a removal if `address` is 0. */
struct jitw_waiting_move {
    uint64_t order; /* 0: this function has not moved */
    uint64_t id;
    uintptr_t address;
    uint64_t time;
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
    struct jitw_starts starts; /* kept from the first `room_after` on */
    struct jitw_gaps gaps;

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

/* functions.c: the table of what was logged. */

/* Makes room for as many more. */
JITW_INTERNAL int jitw_reserve_functions(struct jitwriter *writer, size_t count);
/* Enters a load that was written, in the ring of `kin` unless that is 0. Returns its id. */
JITW_INTERNAL uint32_t jitw_enter_function(struct jitwriter *writer, uintptr_t address, size_t size,
                                           const char *name, uint64_t kin);
/* For code that is not logged where it lies. `time` may be 0, for now. */
JITW_INTERNAL void jitw_note_gap(struct jitwriter *writer, uintptr_t address, size_t size,
                                 uint64_t time);
/* Starts the dump if need be, since only then is it known which inherited functions are in it. */
JITW_INTERNAL int jitw_check_id(struct jitwriter *writer, uint64_t id);
/* The same for an id that is not 0, and it must not have been removed. */
JITW_INTERNAL int jitw_check_live_id(struct jitwriter *writer, uint64_t id);
/* Whether a logged function starts in these bytes, or there is no memory to find that out. */
JITW_INTERNAL bool jitw_has_neighbour(struct jitwriter *writer, uintptr_t address, size_t size);

/* inherit.c: copies the inherited records into the child's new dump. */
JITW_INTERNAL int jitw_copy_inherited(struct jitwriter *writer);

/* perf_map.c */
JITW_INTERNAL int jitw_start_perf_map(struct jitwriter *writer);
JITW_INTERNAL void jitw_stop_perf_map(struct jitwriter *writer);
JITW_INTERNAL void jitw_list_in_perf_map(struct jitwriter *writer, size_t index);

static inline uint64_t jitw_now(const struct jitwriter *writer)
{
    return writer->flags & JITWRITER_COUNTER_TIME ? jitw_counter() : jitw_nanoseconds();
}

static inline bool jitw_is_paused(const struct jitwriter *writer)
{
    return atomic_load_explicit(&writer->paused, memory_order_relaxed);
}

/* A child's dump dates what it inherited at the fork, and what happens to that must follow. */
static inline uint64_t jitw_after_fork(const struct jitwriter *writer, uint64_t time)
{
    return time > writer->fork_time ? time : writer->fork_time + 1;
}

static inline uint32_t jitw_cached_thread_id(void)
{
    struct jitw_thread *thread = jitw_this_thread();
    if (!thread)
        return jitw_thread_id();
    if (!thread->id)
        thread->id = jitw_thread_id();
    return thread->id;
}

#define JITW_NO_CODE ((struct jitw_span){NULL, 0})

/* The time is read under the lock, so that times ascend through the file. */
JITW_FRAMELESS int jitw_log_records(struct jitwriter *writer, void *records, size_t size,
                                    struct jitw_span code, uint64_t time)
{
    int error = jitw_gaps_wait(&writer->gaps) ? jitw_log_gaps(writer) : 0;
    if (error)
        return error;
    if (!time)
        time = jitw_now(writer);
    jitw_stamp_records(records, size,
                       &(struct jitw_stamp){time, writer->pid, jitw_cached_thread_id()});
    return jitw_store_add(&writer->store, (struct jitw_span){records, size}, code);
}

static inline void jitw_report_later(struct jitwriter *writer, int error, const char *action)
{
    if (!writer->late_error) {
        writer->late_error = error;
        writer->late_action = action;
    }
}

#endif
