/*
 * ThreadSanitizer and MemorySanitizer stand in for much of the C library. They crash when called on
 * a thread that they have not set up yet, delay signals, refuse threads after a fork, and take what
 * we wrote for uninitialised. So in their processes we call the C library directly.
 */
#ifndef LIBJITSAMPLER_PRELOAD_SANITIZERS_H
#define LIBJITSAMPLER_PRELOAD_SANITIZERS_H

#include <pthread.h>
#include <stdbool.h>

#include "libjitsampler/jitsampler.h"

/* Call it before allocating anything. False if there is no such sanitizer. */
bool sanitizers_bypass(void);

/* A new thread cannot ask for its stack, since the C library would call the sanitizer's malloc().
 */
size_t sanitizers_stack_size(const pthread_attr_t *attributes);
void sanitizers_set_stack(jitsampler_thread *thread, size_t size);

#endif
