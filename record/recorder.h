/* Chooses between perf and the sampler, and starts and stops the one that it chose. */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "record/session.h"

/* Afterwards the child waits to be started. */
bool recorder_start(struct session *session, struct error *error);
/* False if the recording may end early. */
bool recorder_stop(struct session *session);

#endif
