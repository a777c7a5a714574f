/* Asks /proc where a thread waits, which the thread cannot notice. */
#ifndef LIBJITSAMPLER_PRELOAD_WATCHER_H
#define LIBJITSAMPLER_PRELOAD_WATCHER_H

#include "libjitsampler/core.h"

extern const struct jsmp_watcher watcher_of_proc;

#endif
