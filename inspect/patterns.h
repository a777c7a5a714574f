/* Extended regular expressions that a user gives for function names. */
#ifndef INSPECT_PATTERNS_H
#define INSPECT_PATTERNS_H

#include <regex.h>

#include "base/buffer.h"
#include "base/error.h"

struct pattern {
    const char *text; /* the caller's */
    regex_t *compiled;
};

/* All zeros is an empty list. */
struct patterns {
    ARRAY(struct pattern) list;
};

bool patterns_add(struct patterns *patterns, const char *text, struct error *error);
void patterns_free(struct patterns *patterns);

bool patterns_match(const struct patterns *patterns, const char *name);
/* The name without the matches of each pattern in turn. It may live in `scratch`. */
const char *patterns_strip(const struct patterns *patterns, const char *name,
                           struct buffer *scratch);

#endif
