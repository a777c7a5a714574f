/* Keeps the trampolines that `record` switched on from making a deep recursion fail. */
#ifndef AGENTS_COLLECTOR_PYTHON_GUARD_H
#define AGENTS_COLLECTOR_PYTHON_GUARD_H

#include <stdbool.h>

/* A Python is reading its settings. */
void python_guard_expect(void);
/* `opener` is the code that opens a dump or a perf map. Returns whether that is Python's. */
bool python_guard_start(const void *opener);

#endif
