/* C++ and Rust names, without parameters or hashes, as perf shows them. */
#ifndef NATIVE_DEMANGLE_H
#define NATIVE_DEMANGLE_H

#include <time.h>

#include "base/warnings.h"

/* All zeros is ready for use, by one thread. That thread needs 2 MiB of stack. */
struct demangler {
    bool has_met_slow_name;
    bool has_timer;
    timer_t timer;
};

/* NULL if the symbol is not mangled, or cannot be read. Free the result. */
char *demangle(struct demangler *demangler, const char *symbol, struct warnings *warnings);
void demangler_free(struct demangler *demangler);

#endif
