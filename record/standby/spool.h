/*
 * Keeps records and their tickets until the end of the run. The sampler soon says that it has
 * most of them itself, so they wait in memory before the rest go to a file.
 */
#ifndef RECORD_STANDBY_SPOOL_H
#define RECORD_STANDBY_SPOOL_H

#include <stdio.h>

#include "record/standby/ledger.h"

struct spool {
    FILE *file;
    struct buffer older;
    struct buffer newer;
    uint64_t newer_since;
};

/* The file has no name. Close it also after a failure. */
bool spool_open(struct spool *spool, int folder);
/* Returns where to append the ticket's record. */
struct buffer *spool_add(struct spool *spool, const struct ledger *ledger, struct ticket ticket);
/* Ends the adding. False if the disk was full. */
bool spool_rewind(struct spool *spool, const struct ledger *ledger);
/* Appends the next record. False at the end. */
bool spool_next(struct spool *spool, struct ticket *ticket, struct buffer *out);
void spool_close(struct spool *spool);

#endif
