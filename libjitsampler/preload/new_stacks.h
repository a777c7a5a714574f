/* The stacks of new threads: our workers' sizes, and where the program's lie. */
#ifndef LIBJITSAMPLER_PRELOAD_NEW_STACKS_H
#define LIBJITSAMPLER_PRELOAD_NEW_STACKS_H

#include <pthread.h>

void new_stack_size_for_worker(pthread_attr_t *attributes);

/*
 * pthread_getattr_np() calls malloc(), which would reserve 64 MB for a thread that may never need
 * them, and crash under a sanitizer. So the library's calls of it go by the size that was asked
 * for. The creator calls the first, and the new thread the second.
 */
size_t new_stack_size(const pthread_attr_t *attributes);
void new_stack_expect(size_t size);

#endif
