/*
 * ThreadSanitizer and MemorySanitizer stand in for much of the C library. They crash when called on
 * a thread that they have not set up yet, delay signals, refuse threads after a fork, and take what
 * we wrote for uninitialised. So in their processes we call the C library directly.
 */
#ifndef LIBJITSAMPLER_PRELOAD_SANITIZERS_H
#define LIBJITSAMPLER_PRELOAD_SANITIZERS_H

#include <stdbool.h>

/* Call it before allocating anything. False if there is no such sanitizer. */
bool sanitizers_bypass(void);

#endif
