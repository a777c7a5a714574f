/* Compiles the toy language, one function at a time. README.md has the grammar. */
#ifndef TOYJIT_COMPILER_H
#define TOYJIT_COMPILER_H

#include <stdbool.h>

#include "assembly.h"
#include "source.h"

enum {
    MAX_FUNCTIONS = 256
};

struct function {
    const struct token *name;                   /* its parameter and body follow this token */
    char label[sizeof "toy:" + MAX_TOKEN_SIZE]; /* what a profile calls it */
    bool is_inline;                             /* it has no code but in its callers */
    struct assembly *assembly;                  /* kept, to be logged again */
    uint8_t *code;
    uint64_t log_id; /* libjitwriter's number for it */
};

struct program {
    struct source source;
    const struct token *next; /* the first that is not compiled yet */
    struct function functions[MAX_FUNCTIONS];
    size_t function_count;
};

/* Compiles the next function that needs code of its own. Returns NULL when there is none. */
struct function *compile_next(struct program *program, struct assembly *out);

/* NULL if it has not been compiled yet. */
const struct function *find_function(const struct program *program, const char *name);

#endif
