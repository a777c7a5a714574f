/* The inline tree that V8 does not log, as far as the owners of its positions establish it. */
#ifndef JITDUMP_V8_CALLS_H
#define JITDUMP_V8_CALLS_H

#include "jitdump/inline_tree.h"
#include "jitdump/v8_loops.h"

/* Fills an empty tree. It may move an entry up by a byte, so that lines and calls agree. */
void v8_find_calls(struct v8_code *code, const v8_loops *loops, struct inline_tree *tree);

#endif
