/*
 * CPython 3.12 lists its trampolines in a perf map, which cannot say how to unwind them, so every
 * copied stack would end at its innermost Python function. This also logs them to a dump.
 */
#ifndef AGENTS_COLLECTOR_PYTHON_MAP_H
#define AGENTS_COLLECTOR_PYTHON_MAP_H

#include <jitwriter.h>
#include <stdio.h>

/* Called once Python has been asked for its map. */
void python_map_expect(void);
/* Takes over `fd` if that is the map. Otherwise returns NULL. */
FILE *python_map_stream(int fd);
/* Of the dump that those lines go to, which it begins if there is none. NULL on failure. */
jitwriter *python_map_writer(void);

#endif
