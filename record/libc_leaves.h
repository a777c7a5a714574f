/*
 * Tells which call chains end in the C library. Its system calls and string functions set up no
 * frame, so a chain of frame pointers skips their caller.
 */
#ifndef RECORD_LIBC_LEAVES_H
#define RECORD_LIBC_LEAVES_H

#include "perfdata/record.h"

#define LIBC_MAPPINGS 64u

/* All zeros to begin. It keeps the latest mappings, of whatever process. */
struct libc_leaves {
    struct {
        uint64_t start;
        uint64_t size;
    } mappings[LIBC_MAPPINGS];
    size_t mappings_seen;
    uint64_t samples;
};

/* Takes each record of a recording whose samples have a call chain. */
void libc_leaves_count(struct libc_leaves *leaves, const struct record *record);

#endif
