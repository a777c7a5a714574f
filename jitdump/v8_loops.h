/* The loops of inlined functions. All the code in such a loop runs inside that function. */
#ifndef JITDUMP_V8_LOOPS_H
#define JITDUMP_V8_LOOPS_H

#include "jitdump/v8_code.h"

struct v8_loop {
    uint64_t first, last; /* entries */
    const struct v8_function *function;
};

typedef ARRAY(struct v8_loop) v8_loops;

/*
 * Lists them by their first entries, outer ones first. It also corrects the owners of code that
 * Turbofan shares between two functions.
 */
void v8_find_loops(struct v8_code *code, v8_loops *loops);

#endif
