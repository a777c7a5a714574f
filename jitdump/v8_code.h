/* A piece of V8's optimised code, and what has been worked out about each of its line entries. */
#ifndef JITDUMP_V8_CODE_H
#define JITDUMP_V8_CODE_H

#include "jitdump/v8_functions.h"
#include "jitdump/v8_machine_code.h"

/* Where a position lies. Either may be NULL, for unknown, but a function has its file. */
struct v8_owner {
    const char *file;
    const struct v8_function *function; /* the innermost one there */
};

struct v8_code {
    const struct dump *dump;
    const struct v8_functions *functions;
    const struct dump_load *load;
    const struct v8_function *outer;
    enum v8_tier tier;
    struct v8_machine_code machine;
    debug_entries *entries;
    struct v8_owner *owners; /* one for each entry */
};

/* In a damaged record, it may lie outside the code. */
static inline uint64_t v8_code_offset(const struct v8_code *code, size_t entry)
{
    return code->entries->items[entry].address - code->load->address - code->dump->line_bias;
}

/* NULL if the entry is the outer function's, or has no known function. */
static inline const struct v8_function *v8_code_inlined_at(const struct v8_code *code, size_t entry)
{
    const struct v8_function *function = code->owners[entry].function;
    return function == code->outer ? NULL : function;
}

#endif
