/*
 * Signal stacks that Linux extends as they are used, like a main thread's own. Each lies at the top
 * of an empty range far from other mappings, so only what is used counts towards any limit.
 */
#ifndef LIBJITSAMPLER_SIGPROF_GROWING_STACK_H
#define LIBJITSAMPLER_SIGPROF_GROWING_STACK_H

#include <stddef.h>

#define GROWING_STACK_ROOM (32u << 20)
/* These two hold for the stacks of fixed size too. */
#define STACK_SIZE ((size_t)256 << 10) /* before it grows */
#define GUARD_SIZE ((size_t)64 << 10)  /* whole pages, on any CPU */

/* Returns the range's lowest address, or NULL where there can be no such stack. */
void *jsmp_growing_stack_map(void);
void jsmp_growing_stack_unmap(void *stack);

#endif
