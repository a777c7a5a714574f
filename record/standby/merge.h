/* Adds the kernel's records that are needed to the sampler's recording. */
#ifndef RECORD_STANDBY_MERGE_H
#define RECORD_STANDBY_MERGE_H

#include "record/standby/spool.h"

struct standby_losses {
    bool lacked_room;
    bool overflowed;    /* the kernel's buffers did */
    bool lacked_memory; /* for those, so that it never began */
};

/* `recording` is open for writing at `path`. */
struct standby_losses merge_spool(struct ledger *ledger, struct spool *spool, const char *path,
                                  int recording);

#endif
