/* Decides which load each debug record, unwinding record and inline tree describes. */
#ifndef JITDUMP_PAIRING_H
#define JITDUMP_PAIRING_H

#include "base/number_map.h"
#include "jitdump/line_bias.h"
#include "jitdump/record.h"

/* Records of one kind that wait for the load at their address. Seldom does more than one. */
struct waiting {
    uint64_t newest_offset; /* or 0 */
    uint64_t newest_address;
    struct number_map older; /* address to offset, or to 0 once taken */
};

/* A debug record that directly follows a load at its own address. */
struct trailing_debug {
    uint64_t offset;
    size_t load;
};

/* Set `dump`, and the rest to zeros. */
struct pairing {
    struct dump *dump;
    uint64_t damage_end; /* the load of a record before this may have been lost */
    struct waiting debug, inline_trees;
    uint64_t unwind_offset;
    uint64_t debug_count;
    ARRAY(struct trailing_debug) trailing;
    struct bias_evidence bias;
};

/* For a record of one of those three kinds. */
void pairing_hold(struct pairing *pairing, const struct dump_record *record);
/* Gives the dump's newest load the records that wait for it. */
void pairing_attach(struct pairing *pairing);
/* Settles what is still waiting, and frees all but `bias`. */
void pairing_finish(struct pairing *pairing);

#endif
