/* The names, lines and inlined calls of functions in dumps, each read once. */
#ifndef REPORT_JIT_FUNCTIONS_H
#define REPORT_JIT_FUNCTIONS_H

#include "base/number_map.h"
#include "base/string_set.h"
#include "jitdump/inline_tree.h"
#include "jitdump/lines.h"
#include "native/source_frames.h"
#include "sourcemap/source_maps.h"

struct jit_line {
    uint32_t offset;
    uint32_t line;
    uint32_t column;
    uint32_t file; /* among the strings */
};

struct jit_function {
    const char *name;
    size_t first_line;
    size_t line_count;
    struct inline_tree inlines;
};

/* Fill in the first three fields, and leave the rest zero. */
struct jit_functions {
    bool needs_lines;
    struct warnings *warnings;
    struct source_maps *maps;

    ARRAY(struct jit_function) list;
    struct number_map by_load;
    /* Copies, so that the dumps' pages need not stay in memory. */
    ARRAY(struct jit_line) lines;
    struct string_set strings;
    struct line_table table;
    ARRAY(uint32_t) calls;
};

/* Replaces `frames`. `offset` counts from the function's start. */
void jit_functions_describe(struct jit_functions *functions, const struct dump *dump,
                            const struct dump_load *load, uint32_t offset,
                            struct source_frames *frames);
void jit_functions_free(struct jit_functions *functions);

#endif
