#ifndef TESTS_FUZZ_FUNCTIONS_H
#define TESTS_FUZZ_FUNCTIONS_H

#include "jitdump/dump.h"

/* Each function's lines and inlined calls must be in order, and lie inside its code. */
void functions_require_sound(const struct dump *dump);

#endif
