/* Looks addresses up in the timeline, adds the uses that they need, and remembers the answers. */
#ifndef INJECT_FINDER_H
#define INJECT_FINDER_H

#include "inject/inherited.h"

#define FINDER_PAGE_SHIFT 12u
#define FINDER_GRAIN_SHIFT 6u /* a page has one grain for each bit of a word */
#define FINDER_SLOT_BITS 12u

/* A finding, for any address and time within its bounds. */
struct remembered {
    struct span_bounds bounds;
    uint32_t process;
    uint32_t file; /* that is mapped there, or NO_INDEX */
    enum content content;
    bool is_in_doubt;
    bool has_use;
    bool is_inherited; /* its use was taken, all but for its samples */
    struct use use;    /* added when the finding is forgotten, so that it can count its samples */
};

/* The grains of a page that need no further use at these times. */
struct settled_page {
    uint64_t page;
    uint64_t grains;
    uint64_t from;
    uint64_t until;
    uint32_t process;
};

/* For one thread. Start with all zeros, and set the first six fields. */
struct finder {
    const struct timeline *timeline;
    struct uses *uses;
    struct inherited *inherited;
    /* Of the sample at hand: */
    uint32_t process;
    uint32_t tid;
    uint64_t time;

    uint64_t settled_from; /* where the last finding that was settled starts */
    struct remembered last;
    struct remembered by_grain[1u << FINDER_SLOT_BITS];
    struct settled_page pages[1u << FINDER_SLOT_BITS];
};

/* Valid until the next call. */
NEVER_NULL struct remembered *finder_find(struct finder *finder, uint64_t address);
/* Adds the uses of the findings that it still remembers. */
void finder_finish(struct finder *finder);

static inline size_t finder_slot(const struct finder *finder, uint64_t key)
{
    uint64_t hash = (key + ((uint64_t)finder->process << 40)) * UINT64_C(0x9e3779b97f4a7c15);
    return (size_t)(hash >> (64 - FINDER_SLOT_BITS));
}

static inline bool finder_page_holds(const struct finder *finder, const struct settled_page *known,
                                     uint64_t page)
{
    return known->page == page && known->process == finder->process &&
           known->from <= finder->time && finder->time < known->until;
}

static inline bool finder_is_settled(const struct finder *finder, const struct settled_page *known,
                                     uint64_t address)
{
    return finder_page_holds(finder, known, address >> FINDER_PAGE_SHIFT) &&
           known->grains >> (address >> FINDER_GRAIN_SHIFT) % 64 & 1;
}

/* Hides the wait for memory when these addresses are touched next. */
void finder_prefetch(const struct finder *finder, const uint64_t *addresses, size_t count);
void finder_settle(struct finder *finder, struct settled_page *known, uint64_t address);

/* As finder_find() without the answer, and quicker: one look-up serves a whole function. */
static inline const struct settled_page *finder_touch(struct finder *finder, uint64_t address)
{
    struct settled_page *known = &finder->pages[finder_slot(finder, address >> FINDER_PAGE_SHIFT)];
    if (!finder_is_settled(finder, known, address))
        finder_settle(finder, known, address);
    return known;
}

/* For the address that was just touched: whether the byte before it may need another use. */
static inline bool finder_may_differ_before(const struct finder *finder, uint64_t address)
{
    return address % (1u << FINDER_GRAIN_SHIFT) == 0 || address == finder->settled_from;
}

#endif
