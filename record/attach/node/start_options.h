/* What the options that a running Node started with say of its inspector. */
#ifndef RECORD_ATTACH_NODE_START_OPTIONS_H
#define RECORD_ATTACH_NODE_START_OPTIONS_H

#include "record/attach/running.h"

#define USUAL_INSPECTOR_PORT 9229

struct node_options {
    uint16_t port; /* 0 if the system chooses it */
    bool opens_at_start;
    bool is_public; /* other hosts could reach it */
    bool hides_id;  /* which a client needs */
};

struct node_options node_options_of(const struct running *process);

#endif
