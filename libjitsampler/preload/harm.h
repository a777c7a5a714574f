/* Tells where the sampler's threads, signal or system calls would harm the program. */
#ifndef LIBJITSAMPLER_PRELOAD_HARM_H
#define LIBJITSAMPLER_PRELOAD_HARM_H

#include <stdbool.h>

/* As a program starts. `noted` is the value that surroundings.h describes, or "". */
bool would_harm_program(const char *noted);
/* Also later: whether we would take much of what the process may have, or may lock. */
bool limits_are_tight(void);
bool locking_is_tight(void);

#endif
