/* Chooses between perf and the sampler, and starts and stops the one that it chose. */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "record/session.h"

/* Afterwards the child waits to be started. */
bool recorder_start(struct session *session, struct error *error);
void recorder_end_delay(struct session *session);
/* False if the recording may end early. */
bool recorder_stop(struct session *session);
/* Passes on what perf has printed since the last time. */
void recorder_quote_perf(struct session *session, enum news kind);

#endif
