/* Goes through a dump's sound records in file order, stepping over damage in linear time. */
#ifndef JITDUMP_WALK_H
#define JITDUMP_WALK_H

#include "jitdump/record.h"

struct dump_walk {
    const struct dump *dump;
    struct warnings *warnings;
    uint64_t damage_end; /* of the last bytes that were skipped, or 0 */
    dump_gaps *lost;     /* if the caller sets it, it gets the code of the loads that are skipped */

    /* The walk's own. A record is trusted only once the next one has been seen. */
    struct dump_record records[2];
    struct dump_record *ahead;
    const char *ahead_fault;
    uint64_t searched_to;
    uint64_t measured_to;
    uint64_t released_to;
};

/* Damage is reported to `warnings` unless that is NULL: an open dump has it all in its own. */
void dump_walk_begin(struct dump_walk *walk, const struct dump *dump, struct warnings *warnings);
/* NULL after the last. The record lasts until the next call. Pages left behind are released. */
const struct dump_record *dump_walk_next(struct dump_walk *walk);

#endif
