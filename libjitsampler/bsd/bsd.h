/* What differs between FreeBSD and NetBSD. */
#ifndef LIBJITSAMPLER_BSD_BSD_H
#define LIBJITSAMPLER_BSD_BSD_H

#include <pthread.h>

#include "libjitsampler/system.h"

uint32_t jsmp_own_thread_id(void);
/* Fills in initialised attributes with the calling thread's. */
int jsmp_own_attributes(pthread_attr_t *attributes);
/* Whether the kernel has the thread on a CPU, or waiting for one. */
bool jsmp_is_runnable(uint32_t thread_id);

/* Reads a sysctl whose size may grow meanwhile. Free the result; NULL on failure. */
void *jsmp_read_sysctl(const int *name, unsigned length, size_t *size);

#endif
