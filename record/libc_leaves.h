/*
 * Tells which call chains end in the C library. Its system calls and string functions set up no
 * frame, so a chain of frame pointers skips their caller.
 */
#ifndef RECORD_LIBC_LEAVES_H
#define RECORD_LIBC_LEAVES_H

#include "perfdata/record.h"

#define LIBC_MAPPINGS 64u
#define LIBC_CALL_SITES 4093u /* a prime; sites that share a counter only add up sooner */

/* All zeros to begin. It keeps the latest mappings, of whatever process. */
struct libc_leaves {
    struct {
        uint64_t start;
        uint64_t size;
    } mappings[LIBC_MAPPINGS];
    size_t mappings_seen;
    uint64_t samples;
    uint32_t by_site[LIBC_CALL_SITES]; /* by the next address, which called the skipped function */
    uint32_t most_at_one_site;
};

/* Takes each record of a recording whose samples have a call chain. */
void libc_leaves_count(struct libc_leaves *leaves, const struct record *record);

#endif
