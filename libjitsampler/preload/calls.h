/* The calls of syscall() that the sampler has to act on, other than waits. */
#ifndef LIBJITSAMPLER_PRELOAD_CALLS_H
#define LIBJITSAMPLER_PRELOAD_CALLS_H

#include <stdbool.h>

#define KERNEL_SET_SIZE (_NSIG / 8)

/* Each of these functions takes at most seven integers or pointers, which all travel alike. */
#define WORDS long a, long b, long c, long d, long e, long f, long g
#define WORD_COUNT 7
typedef long any_function(WORDS);

bool call_matters(long number);
/* Makes such a call through `real`, which is the C library's syscall(). */
long call_make(any_function *real, WORDS);

#endif
