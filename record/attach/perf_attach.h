/* Starts perf on running processes, whose threads come and go meanwhile. */
#ifndef RECORD_ATTACH_PERF_ATTACH_H
#define RECORD_ATTACH_PERF_ATTACH_H

#include "record/session.h"

/* Finds out, without touching them, whether perf may record them as the user asks. */
bool perf_try_attaching(struct session *session, struct error *error);
/* Stop it with recorder_stop(). */
bool perf_attach(struct session *session, struct error *error);

#endif
