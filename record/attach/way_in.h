/*
 * How a runtime is made to log its code while it runs. The table of runtimes names each one's way.
 *
 * Both steps run in a guardian: a process of ours, in a session of its own, which switches off when
 * its socket to `record` closes. So a step is never cut short, even by SIGKILL to `record`. For the
 * case that the guardian is killed too, an agent also watches the lease (foothold.h).
 *
 * The order is: perf is tried, switch_on, perf records, the lease ends, switch_off, and the dumps
 * in the foothold are copied to the run's folder. A dump must stay mapped until the lease ends.
 */
#ifndef RECORD_ATTACH_WAY_IN_H
#define RECORD_ATTACH_WAY_IN_H

#include "analysis/runtimes.h"
#include "record/attach/foothold.h"
#include "record/request.h"
#include "record/workspace.h"

struct visit {
    const struct record_request *request; /* for its options, and for request_tell() */
    const struct running *process;
    struct foothold foothold; /* the way creates it, if it needs one; the guardian removes it */
    void *state;              /* the way's own; the guardian frees it */
};

enum entry {
    ENTRY_MADE,    /* the existing code is logged, and new code will be */
    ENTRY_REFUSED, /* the process is as it was, and is recorded with what names it has */
    ENTRY_FAILED,  /* it is stopped, hung or gone: nothing is recorded */
};

struct way_in {
    /* For a runtime that the names of its files do not give away; else NULL. */
    bool (*recognises)(const struct running *process);
    /* Whether to leave it alone. NULL: whether it has a dump mapped, or has written a perf map. */
    bool (*is_logging)(const struct running *process);
    /* Unless the entry is made, `error` says why not, and what would allow it. */
    enum entry (*switch_on)(struct visit *visit, struct error *error);
    /*
     * Follows an entry that was made, unless the process has ended. It returns once the dump is
     * complete. NULL if the end of the lease is enough.
     */
    bool (*switch_off)(struct visit *visit, struct error *error);
    /* Is called several times a second between those two. May be NULL. */
    void (*tend)(struct visit *visit);
    /* Ends any visit, for a way whose dump is not in the foothold; else NULL. */
    void (*take_dump)(struct visit *visit, const struct workspace *workspace);
};

#define START_UP_MS 2000u /* how long a runtime may need before it can be entered */

/* For switch_on(): says why not, unless the real cause is that the process is stopped or gone. */
enum entry refuse_entry(const struct running *process, struct error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Whether it has a dump mapped now. */
bool maps_a_dump(const struct running *process);
/*
 * Reads the answer to a command, until the socket closes or `room` is full, and returns its size or
 * -1. A process that has begun its dump gets time to log all its code.
 */
ssize_t await_logging(const struct running *process, int socket, void *answer, size_t room,
                      struct error *error);

#endif
