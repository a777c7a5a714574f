/* A session with the inspector of a running Node. */
#ifndef RECORD_ATTACH_NODE_INSPECTOR_H
#define RECORD_ATTACH_NODE_INSPECTOR_H

#include "base/buffer.h"
#include "record/attach/reach.h"
#include "record/attach/sockets.h"

struct inspector {
    const struct running *process;
    int socket;
    int last_id;
    struct buffer received;
};

/* Disconnect also after a failure. */
bool inspector_connect(struct inspector *inspector, const struct running *process,
                       const struct listener *port, struct deadline deadline, struct error *error);
void inspector_disconnect(struct inspector *inspector);

/* Has the main thread evaluate an expression, and does not wait. */
bool inspector_post(struct inspector *inspector, const char *expression, struct error *error);
/* Returns the string that it gives, the description of what it throws, or NULL. Free it. */
char *inspector_evaluate(struct inspector *inspector, const char *expression,
                         struct deadline deadline, struct error *error);

#endif
