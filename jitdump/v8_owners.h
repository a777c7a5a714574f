/* Which function holds each position in a piece of V8's optimised code: the innermost one there. */
#ifndef JITDUMP_V8_OWNERS_H
#define JITDUMP_V8_OWNERS_H

#include "jitdump/v8_code.h"

/* Fills in `code->owners`. A file that is set there already is taken as true. */
void v8_find_owners(struct v8_code *code);

#endif
