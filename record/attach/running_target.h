/* What a session keeps of the running processes that it records. */
#ifndef RECORD_ATTACH_RUNNING_TARGET_H
#define RECORD_ATTACH_RUNNING_TARGET_H

#include <signal.h>

#include "record/attach/guardian.h"

struct attachment {
    struct running_list processes;
    ARRAY(struct guardian) guardians;
    sigset_t mask_before;
    int stop_signals; /* a signalfd */
};

#endif
