/* What is recorded: a command that we run, or processes that were running already. */
#ifndef RECORD_TARGET_H
#define RECORD_TARGET_H

#include "record/session.h"

/* session.c takes these steps in order. Each tells the user of its own failures. */
struct target_kind {
    /* Sets it going, with its code being logged. After a failure no other step is taken. */
    bool (*begin)(struct session *session);
    /* Returns true at the deadline, or false as soon as there is no more to record. */
    bool (*wait)(struct session *session, struct deadline deadline);
    bool (*start_sampling)(struct session *session);
    /* Stops the recorder, and then sees the target out. */
    void (*end)(struct session *session);
};

extern const struct target_kind command_target;
extern const struct target_kind running_target;

#endif
