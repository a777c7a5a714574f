#include "analysis/doubt.h"

struct inquiry {
    const struct timeline *timeline;
    const struct placement *placement;
    uint64_t address;
    struct span_bounds *bounds;
};

static const struct placement *find(const struct inquiry *inquiry, const struct span_index *index,
                                    uint64_t time, const struct placement **next)
{
    struct span_bounds bounds = *inquiry->bounds;
    bounds.until = UINT64_MAX;
    bounds.next = NO_INDEX;
    uint32_t found = span_find(index, inquiry->address, time, &bounds);
    inquiry->bounds->start = bounds.start;
    inquiry->bounds->end = bounds.end;
    const struct placement *all = inquiry->timeline->placements.items;
    *next = bounds.next == NO_INDEX ? NULL : &all[bounds.next];
    return found == NO_INDEX ? NULL : &all[found];
}

/*
 * A contest is known only within a layer. A child may also log over code that it inherited, and a
 * gap in its layer may stand between that code and its own.
 */
static bool is_rival(const struct inquiry *inquiry, const struct placement *other)
{
    const struct placement *own = inquiry->placement;
    if (!other || own->is_contested || other->is_contested)
        return other;
    if (other->load == NO_INDEX)
        return other->layer != own->layer ||
               inquiry->timeline->layers.items[own->layer].index.parent;
    return other->span.start != own->span.start ||
           !placements_have_one_name(inquiry->timeline, own, other);
}

/* The earliest time at which a rival may have come. */
static uint64_t sure_until(const struct inquiry *inquiry, const struct span_index *index,
                           uint64_t time)
{
    const struct placement *next;
    find(inquiry, index, time, &next);
    return is_rival(inquiry, next)
               ? saturating_subtract(next->span.time,
                                     placement_source(inquiry->timeline, next)->clock.error_before)
               : UINT64_MAX;
}

static bool follows_rival(const struct inquiry *inquiry, const struct span_index *index)
{
    const struct placement *own = inquiry->placement, *next;
    const struct processes *processes = &inquiry->timeline->scan->processes;
    uint64_t birth =
        own->layer < processes->list.count ? processes->list.items[own->layer].birth : 0;
    if (own->span.time > birth &&
        is_rival(inquiry, find(inquiry, index, own->span.time - 1, &next)))
        return true;
    /* What seems older than its process lies at its birth. A repeat may hide inherited code. */
    return (own->span.time <= birth && own->is_contested) ||
           (index->parent &&
            is_rival(inquiry, find(inquiry, index->parent, index->inherited_at, &next)));
}

/* The latest time at which a rival may have left. */
static uint64_t sure_from(const struct inquiry *inquiry, const struct span_index *index)
{
    const struct placement *own = inquiry->placement;
    uint64_t error = placement_source(inquiry->timeline, own)->clock.error_after;
    return saturating_add(own->span.time, follows_rival(inquiry, index) ? error : 0);
}

void doubt_apply(const struct timeline *timeline, uint32_t process, uint32_t shared_layer,
                 uint64_t address, uint64_t time, struct finding *finding)
{
    struct span_bounds *bounds = &finding->bounds;
    const struct inquiry inquiry = {timeline, finding->placement, address, bounds};
    const struct span_index *index = &timeline->layers.items[process].index;
    const struct span_index *home = &timeline->layers.items[finding->placement->layer].index;
    uint64_t from = sure_from(&inquiry, home), until = sure_until(&inquiry, index, time);
    until = min_u64(until, timeline->layers.items[process].sure_until);
    if (shared_layer != NO_INDEX) {
        const struct span_index *shared = &timeline->layers.items[shared_layer].index;
        from = max_u64(from, sure_from(&inquiry, shared));
        until = min_u64(until, sure_until(&inquiry, shared, time));
    }
    uint64_t fork = UINT64_MAX;
    for (; finding->placement->layer != shared_layer && index != home; index = index->parent)
        fork = min_u64(fork, index->inherited_at);
    /* What was in doubt at a fork stays so in the child. */
    if (fork != UINT64_MAX && (fork < from || fork >= sure_until(&inquiry, home, fork)))
        until = 0;
    if (from >= until) {
        finding->verdict = VERDICT_AMBIGUOUS;
    } else if (time < from) {
        finding->verdict = VERDICT_AMBIGUOUS;
        bounds->until = min_u64(bounds->until, from);
    } else if (time < until) {
        finding->since = from;
        bounds->until = min_u64(bounds->until, until);
    } else {
        finding->verdict = VERDICT_AMBIGUOUS;
        finding->since = until;
    }
    bounds->from = max_u64(bounds->from, finding->since);
}
