/*
 * Where code lies that could not be logged, so that it does not get the name of what lay there.
 * A gap waits until the dump can grow. Meanwhile, an outline of the waiting gaps stands in the
 * producer record, where it takes no new room and survives a kill.
 */
#ifndef LIBJITWRITER_GAPS_H
#define LIBJITWRITER_GAPS_H

#include "jitdump/layout.h"
#include "libjitwriter/system.h"

#define JITW_OUTLINE_RANGES 4

struct jitw_gaps {
    uint64_t code_start, code_end; /* all that was ever logged lies between these */
    struct jitdump_gap_range outline[JITW_OUTLINE_RANGES]; /* the first is empty if none waits */
    struct jitdump_gap_range *list;
    size_t count, capacity;
    size_t logged;           /* the first of the list */
    uint64_t unlisted_since; /* if not 0, the gaps from this time on are only in the outline */
};

struct jitwriter;

/* These need the writer's lock. */
JITW_INTERNAL void jitw_note_code(struct jitw_gaps *gaps, uintptr_t address, size_t size);
JITW_INTERNAL bool jitw_may_cover_code(const struct jitw_gaps *gaps, uintptr_t address,
                                       size_t size);
JITW_INTERNAL void jitw_add_gap(struct jitwriter *writer, struct jitdump_gap_range gap);
JITW_INTERNAL void jitw_store_outline(struct jitwriter *writer);
/*
 * Logs those that wait, if there is a dump. Nothing else may be logged until this has succeeded:
 * the outline would not hide it.
 */
JITW_INTERNAL int jitw_log_gaps(struct jitwriter *writer);

static inline bool jitw_gaps_wait(const struct jitw_gaps *gaps)
{
    return gaps->outline[0].size != 0;
}

#endif
