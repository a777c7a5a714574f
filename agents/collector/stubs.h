/* The two spellings of our stubs in a value of LD_PRELOAD: with ANY_PLATFORM, and without. */
#ifndef AGENTS_COLLECTOR_STUBS_H
#define AGENTS_COLLECTOR_STUBS_H

#include <stdbool.h>
#include <stddef.h>

/* These two take NULL too. */
bool stubs_need_respelling(const char *libraries, bool for_any_platform);
size_t stubs_longest(const char *libraries);
/* In place, so there must be room for stubs_longest(). */
void stubs_respell(char *libraries, bool for_any_platform);

/* How much of a library's name is a path as it stands. */
size_t stub_fixed_length(const char *name, size_t length);

#endif
