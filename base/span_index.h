/*
 * Answers "what was put over this address last, as of this time?" for a fixed set of address
 * ranges that may overlap in any way. A forked process points to its parent's index, so nothing is
 * copied.
 */
#ifndef BASE_SPAN_INDEX_H
#define BASE_SPAN_INDEX_H

#include "base/table.h"

/* The first member of whatever is indexed. */
struct span {
    uint64_t start;
    uint64_t end; /* above `start` */
    uint64_t time;
};

/* An array of structures that start with a span. */
struct span_array {
    const void *items;
    size_t item_size;
};
#define SPAN_ARRAY(array) ((struct span_array){(array)->items, sizeof *(array)->items})

/* A segment tree: its leaves are the stretches between edges. All zeros is an empty index. */
struct span_index {
    struct span_array spans;
    uint64_t *edges;
    uint64_t *signposts; /* every so many edges: few enough to stay in the CPU's cache */
    size_t leaves;
    unsigned levels;       /* how far up any span is listed */
    uint32_t *list_starts; /* by node, into `lists` */
    uint32_t *lists;
    /* Only in a large index: by address, one more than a span that was found to be a whole leaf's
     * last. */
    _Atomic uint32_t *shortcuts;
    size_t shortcut_mask;
    const struct span_index *parent;
    uint64_t inherited_at;
};

/* How far an answer holds. Each search narrows it. */
struct span_bounds {
    uint64_t from;  /* a time */
    uint64_t until; /* the time of `next` */
    uint32_t next;  /* the span that comes over the address next, or NO_INDEX */
    uint64_t start; /* an address, as is `end` */
    uint64_t end;
};
#define SPAN_UNBOUNDED ((struct span_bounds){0, UINT64_MAX, NO_INDEX, 0, UINT64_MAX})

/* Indexes `count` spans from `first`, in order of time. `wanted` may be NULL. They must stay. */
void span_index_build(struct span_index *index, struct span_array spans, size_t first, size_t count,
                      bool (*wanted)(const struct span *span));
/* What the parent had at `time` shows wherever the index has nothing. Link parents first. */
void span_index_inherit(struct span_index *index, const struct span_index *parent, uint64_t time);
void span_index_free(struct span_index *index);

/* An index into the spans, or NO_INDEX. Of spans with equal times, the last wins. */
uint32_t span_find(const struct span_index *index, uint64_t address, uint64_t time,
                   struct span_bounds *bounds);

#define SPAN_MOST_PREFETCHED 16u
/* In an index too large for the CPU's caches, it lets these searches wait for memory together. */
void span_prefetch(const struct span_index *index, const uint64_t *addresses, size_t count);

#endif
