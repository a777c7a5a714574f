/* What follows from a ledger, once it has had the last record. */
#ifndef RECORD_STANDBY_VERDICTS_H
#define RECORD_STANDBY_VERDICTS_H

#include "record/standby/ledger.h"

/* Call this first. False if no ticket will be honoured. */
bool verdicts_settle(struct ledger *ledger);
/* Whether the record is needed. If so, it gets the ids that the sampler's records have. */
bool verdicts_honour(const struct ledger *ledger, struct ticket ticket, uint8_t *record);
/* For an exec in the sampler's recording: whether the kernel's records begin that process earlier.
 */
bool verdicts_begin_earlier(const struct ledger *ledger, uint32_t pid, uint64_t time);

#endif
