/*
 * A program's own listener for a signal takes the place of Node's hook, and /proc shows both as
 * "handled". So this looks in the process's memory, among the handles of libuv's main loop.
 */
#ifndef RECORD_ATTACH_NODE_LISTENER_H
#define RECORD_ATTACH_NODE_LISTENER_H

#include "record/attach/running.h"

enum own_listener {
    LISTENER_ABSENT,
    LISTENER_PRESENT,
    LISTENER_UNKNOWN,
};

enum own_listener node_own_listener(const struct running *process, int signal);

#endif
