/* The library that catches each runtime's dump: see agents/collector/. */
#ifndef RECORD_COLLECTOR_H
#define RECORD_COLLECTOR_H

#include "record/environment.h"
#include "record/workspace.h"

bool collector_switch_on(const struct workspace *workspace, const struct environment *for_runtimes,
                         struct environment *environment, struct error *error);
/* Whether a Python or a JVM has begun to log. Any thread may ask while the command runs. */
bool collector_wants_copied_stacks(const struct workspace *workspace);
/* After gather_from_guests(). Returns whether a Python kept its JIT, and so wrote no dump. */
bool collector_take_notes(const struct workspace *workspace);

#endif
