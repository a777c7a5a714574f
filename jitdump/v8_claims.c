#include "jitdump/v8_claims.h"

#include "base/hash.h"

static uint32_t *bucket_of(const struct v8_claims *claims, uint64_t position)
{
    /* The columns of a line have neighbouring buckets, which saves waiting for memory. */
    uint64_t hash = hash_word(table_seed, position >> 6) + (position >> 2 & 15);
    return &claims->buckets[hash & (claims->bucket_count - 1)];
}

void v8_claims_finish(struct v8_claims *claims)
{
    for (claims->bucket_count = 1; claims->bucket_count < claims->list.count;)
        claims->bucket_count *= 2;
    /* Written before it is read, or each fresh page would fault twice. */
    claims->buckets = memory_resize(NULL, claims->bucket_count, sizeof *claims->buckets);
    memset(claims->buckets, 0, claims->bucket_count * sizeof *claims->buckets);
    struct v8_claim *list = claims->list.items;
    uint32_t kept = 0;
    uint32_t first = 0; /* of the present function's */
    ARRAY_FOR_EACH(claim, &claims->list) {
        first = kept && list[kept - 1].function != claim->function ? kept : first;
        uint32_t *bucket = bucket_of(claims, claim->position);
        uint32_t at = *bucket;
        while (at > first && list[at - 1].position != claim->position)
            at = list[at - 1].older;
        if (at > first)
            continue;
        list[kept] = (struct v8_claim){claim->position, claim->function, *bucket};
        *bucket = ++kept;
    }
    claims->list.count = kept;
}

void v8_claims_prefetch(const struct v8_claims *claims, const debug_entries *entries)
{
    ARRAY_FOR_EACH(entry, entries)
        __builtin_prefetch(bucket_of(claims, debug_entry_position(entry)));
    ARRAY_FOR_EACH(entry, entries) {
        uint32_t newest = *bucket_of(claims, debug_entry_position(entry));
        if (newest)
            __builtin_prefetch(&claims->list.items[newest - 1]);
    }
}

uint32_t v8_claims_find(const struct v8_claims *claims, uint64_t position,
                        uint32_t functions[V8_MOST_CLAIMS])
{
    const struct v8_claim *list = claims->list.items;
    uint32_t count = 0;
    uint32_t at = *bucket_of(claims, position);
    for (uint32_t steps = 0; at; at = list[at - 1].older) {
        if (count == V8_MOST_CLAIMS || ++steps > 4 * V8_MOST_CLAIMS)
            return NO_INDEX;
        if (list[at - 1].position == position)
            functions[count++] = list[at - 1].function;
    }
    return count;
}

void v8_claims_free(struct v8_claims *claims)
{
    free(claims->list.items);
    free(claims->buckets);
}
