/*
 * Runtimes install a signal stack only if there is none, or free what they find. Ours is hidden.
 * It also stands in for one of the program's that is too small for a sample.
 */
#ifndef LIBJITSAMPLER_PRELOAD_HIDDEN_STACK_H
#define LIBJITSAMPLER_PRELOAD_HIDDEN_STACK_H

/* The calling thread gets the signal stack that the program believes it has, and then ours again.
 */
void hidden_stack_withdraw(void);
void hidden_stack_restore(void);

#endif
