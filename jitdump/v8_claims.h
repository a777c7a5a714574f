/* Which functions are known to have a source position. Positions do not tell their files. */
#ifndef JITDUMP_V8_CLAIMS_H
#define JITDUMP_V8_CLAIMS_H

#include "base/array.h"
#include "base/table.h"
#include "jitdump/debug_entries.h"

/* A position with more claims than this has no owner, which keeps the work linear. */
#define V8_MOST_CLAIMS 256u

struct v8_claim {
    uint64_t position;
    uint32_t function;
    uint32_t older; /* the next claim in its bucket, plus one, or 0 */
};

/* All zeros is empty. */
struct v8_claims {
    ARRAY(struct v8_claim) list;
    uint32_t *buckets; /* the newest claim in each, plus one */
    size_t bucket_count;
};

/* Add each function's claims in a row. One may be repeated. */
static inline void v8_claims_add(struct v8_claims *claims, uint64_t position, uint32_t function)
{
    *ARRAY_PUSH(&claims->list) = (struct v8_claim){.position = position, .function = function};
}

/* Call it after the last claim is added, and before any is looked for. */
void v8_claims_finish(struct v8_claims *claims);
/* Calling this before looking for the entries' positions hides the wait for memory. */
void v8_claims_prefetch(const struct v8_claims *claims, const debug_entries *entries);
/* Fills `functions` and returns their number, or NO_INDEX if there are too many. */
uint32_t v8_claims_find(const struct v8_claims *claims, uint64_t position,
                        uint32_t functions[V8_MOST_CLAIMS]);
void v8_claims_free(struct v8_claims *claims);

#endif
