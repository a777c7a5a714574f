/* Between the code that FreeBSD and NetBSD share (target.c) and the code of each. */
#ifndef LIBJITSAMPLER_BSD_BSD_H
#define LIBJITSAMPLER_BSD_BSD_H

#include <pthread.h>
#include <sys/param.h>
#include <sys/sysctl.h>
#ifdef __FreeBSD__
#include <pthread_np.h>
#include <sys/user.h>
#endif

#include "libjitsampler/system.h"

uint32_t jsmp_own_thread_id(void);
/* Whether the kernel has the thread on a CPU, or waiting for one. */
bool jsmp_is_runnable(uint32_t thread_id);

/* Reads a sysctl whose size may grow meanwhile. Free the result; NULL on failure. */
void *jsmp_read_sysctl(const int *name, unsigned length, size_t *size);
void jsmp_visit_entry(const struct kinfo_vmentry *entry, jsmp_mapping_visitor *visit,
                      void *context);

#endif
