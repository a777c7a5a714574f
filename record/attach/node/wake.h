/*
 * Sends Node the signal that opens its inspector. Its handler does not restart system calls, so in
 * fs.readSync() the signal would become an exception.
 */
#ifndef RECORD_ATTACH_NODE_WAKE_H
#define RECORD_ATTACH_NODE_WAKE_H

#include "record/attach/way_in.h"

/* Waits for a moment at which it does no harm. Unless the entry is made, nothing was sent. */
enum entry node_wake(const struct running *process, struct error *error);

#endif
