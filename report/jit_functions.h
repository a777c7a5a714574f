/* The names, lines and inlined calls of functions in dumps, each read once. */
#ifndef REPORT_JIT_FUNCTIONS_H
#define REPORT_JIT_FUNCTIONS_H

#include "base/number_map.h"
#include "jitdump/inline_tree.h"
#include "jitdump/lines.h"
#include "report/source_frames.h"

struct jit_function {
    struct line_table lines;
    struct inline_tree inlines;
};

/* All zeros is an empty set. */
struct jit_functions {
    ARRAY(struct jit_function) list;
    struct number_map by_load;
    ARRAY(uint32_t) calls;
};

/* Replaces `frames`. `offset` counts from the function's start. */
void jit_functions_describe(struct jit_functions *functions, const struct dump *dump,
                            const struct dump_load *load, uint32_t offset,
                            struct source_frames *frames, struct warnings *warnings);
void jit_functions_free(struct jit_functions *functions);

#endif
