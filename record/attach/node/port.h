/* The port of a running Node's inspector: found or opened, and left as it was. */
#ifndef RECORD_ATTACH_NODE_PORT_H
#define RECORD_ATTACH_NODE_PORT_H

#include "record/attach/node/inspector.h"
#include "record/attach/way_in.h"

struct node_port {
    const struct running *process;
    struct inspector inspector;
    int turn; /* holds a lock, or is -1 */
    uint16_t expected;
    listeners before;      /* what it listened on when we came */
    struct listener found; /* its inode is 0 until then */
    bool must_close;       /* we have sent the signal */
};

/* Connects `inspector`. Leave also after a failure. */
enum entry node_port_enter(struct node_port *port, const struct running *process,
                           struct error *error);
/* If the process is hung, this leaves behind a process of ours that closes the port later. */
void node_port_leave(struct node_port *port);

#endif
