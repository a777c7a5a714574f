/* The thread through which HotSpot takes commands from outside. A signal starts it. */
#ifndef RECORD_ATTACH_HOTSPOT_LISTENER_H
#define RECORD_ATTACH_HOTSPOT_LISTENER_H

#include "record/attach/way_in.h"

/* Gives a socket that is good for one command. Any signal is sent only where that is safe. */
enum entry hotspot_connect(const struct running *process, int *socket, struct error *error);

#endif
