/* CPython switches its own JIT off when it is asked for a dump. */
#ifndef AGENTS_COLLECTOR_PYTHON_H
#define AGENTS_COLLECTOR_PYTHON_H

#include <stdbool.h>

/* Whether the Python in this process would run its JIT, left alone. */
bool python_uses_jit(void);

#endif
