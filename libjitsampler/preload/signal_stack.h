/*
 * A signal stack for each thread that has none. The kernel would otherwise write below the stack
 * pointer, which some generated code, such as oneDNN's, uses as an ordinary register.
 */
#ifndef LIBJITSAMPLER_PRELOAD_SIGNAL_STACK_H
#define LIBJITSAMPLER_PRELOAD_SIGNAL_STACK_H

/* Both are for the calling thread. */
void signal_stack_provide(void);
void signal_stack_release(void);

#endif
