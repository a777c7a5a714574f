/*
 * A signal stack for each thread that has none. The kernel would otherwise write below the stack
 * pointer, which some generated code, such as oneDNN's, uses as an ordinary register.
 */
#ifndef LIBJITSAMPLER_SIGPROF_SIGNAL_STACK_H
#define LIBJITSAMPLER_SIGPROF_SIGNAL_STACK_H

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

/* All are for the calling thread. It keeps the stack until it ends: the host may have noted it. */
void jsmp_signal_stack_provide(void);
/* A signal handler may call these two. */
void jsmp_signal_stack_install(bool replaces_another);
bool jsmp_signal_stack_is_ours(const stack_t *stack);

/* From any thread: gives back what the main thread's has more than the others', if it is fixed. */
void jsmp_signal_stack_shrink(void);

/* While this is above 0, an ending thread gives nothing back: a filter may forbid those calls. */
extern atomic_uint jsmp_keeps_memory;

#endif
