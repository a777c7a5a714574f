/* Which function holds each position in a piece of V8's optimised code: the innermost one there. */
#ifndef JITDUMP_V8_OWNERS_H
#define JITDUMP_V8_OWNERS_H

#include "base/number_map.h"
#include "jitdump/v8_functions.h"

/* Set the first five fields, which describe code of `outer`, and the rest to zeros. */
struct v8_owners {
    const struct v8_functions *functions;
    const struct v8_function *outer;
    const struct dump_load *load;
    enum v8_tier tier;
    const debug_entries *entries;
    bool is_weighed;
    struct number_map known;   /* the answers so far */
    struct number_map support; /* how many of the code's positions each function claims */
};

/* NULL if the evidence points to no file, or to several. */
const struct v8_function *v8_owner_of(struct v8_owners *owners, uint64_t position);
void v8_owners_free(struct v8_owners *owners);

#endif
