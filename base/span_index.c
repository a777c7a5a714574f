#include "base/span_index.h"

#include <stdatomic.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/search.h"
#include "base/sort.h"

/* The leaves that a span covers. */
struct leaf_range {
    uint32_t ends[2];
};

#define EDGES_PER_SIGNPOST 16u
#define CACHE_LINE 64u
#define MOST_LEAVES_IN_CACHE (1u << 16)
#define SHORTCUT_GRAIN 64u

static const struct span *span_at(const struct span_index *index, size_t number)
{
    return (const void *)((const char *)index->spans.items + number * index->spans.item_size);
}

/* A span that is not wanted is left covering no leaves. */
static void find_edges(struct span_index *index, size_t first, size_t count,
                       bool (*wanted)(const struct span *span), struct leaf_range *ranges)
{
    struct keyed *ends = memory_resize(NULL, 2 * count, sizeof *ends);
    size_t end_count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct span *span = span_at(index, first + i);
        if (wanted && !wanted(span))
            continue;
        ends[end_count++] = (struct keyed){span->start, 2 * i};
        ends[end_count++] = (struct keyed){span->end, 2 * i + 1};
    }
    sort_keyed(ends, end_count);
    index->edges = memory_resize(NULL, end_count + 1, sizeof *index->edges);
    for (size_t i = 0; i < end_count; i++) {
        index->leaves += i && ends[i].key != ends[i - 1].key;
        index->edges[index->leaves] = ends[i].key;
        ranges[ends[i].value / 2].ends[ends[i].value % 2] = (uint32_t)index->leaves;
    }
    free(ends);
    size_t signposts = index->leaves / EDGES_PER_SIGNPOST;
    index->signposts = signposts ? memory_resize(NULL, signposts, sizeof *index->signposts) : NULL;
    for (size_t i = 0; i < signposts; i++)
        index->signposts[i] = index->edges[(i + 1) * EDGES_PER_SIGNPOST];
}

static void list_at(struct span_index *index, size_t node, uint32_t span)
{
    if (index->lists)
        index->lists[--index->list_starts[node]] = span;
    else
        index->list_starts[node]++;
}

/* Lists the span at the fewest nodes that make up its range; only counts until there are lists. */
static void list_span(struct span_index *index, struct leaf_range range, uint32_t span)
{
    size_t low = index->leaves + range.ends[0];
    size_t high = index->leaves + range.ends[1];
    for (unsigned level = 1; low < high; low /= 2, high /= 2, level++) {
        if (low % 2)
            list_at(index, low++, span);
        if (high % 2)
            list_at(index, --high, span);
        index->levels = level > index->levels ? level : index->levels;
    }
}

void span_index_build(struct span_index *index, struct span_array spans, size_t first, size_t count,
                      bool (*wanted)(const struct span *span))
{
    *index = (struct span_index){.spans = spans};
    if (!count)
        return;
    struct leaf_range *ranges = memory_zeroed(count, sizeof *ranges);
    find_edges(index, first, count, wanted, ranges);
    size_t nodes = 2 * index->leaves;
    index->list_starts = memory_zeroed(nodes + 1, sizeof *index->list_starts);
    for (size_t i = 0; i < count; i++)
        list_span(index, ranges[i], 0);
    uint64_t total = 0;
    for (size_t node = 0; node <= nodes; node++) {
        total += index->list_starts[node];
        index->list_starts[node] = (uint32_t)total;
    }
    index->lists =
        memory_resize(NULL, total < UINT32_MAX ? (size_t)total + 1 : SIZE_MAX, sizeof(uint32_t));
    /* Lists fill from their ends. */
    for (size_t i = count; i--;)
        list_span(index, ranges[i], (uint32_t)(first + i));
    free(ranges);
    if (index->leaves <= MOST_LEAVES_IN_CACHE)
        return;
    index->shortcut_mask = (size_t)(UINT64_MAX >> __builtin_clzll(index->leaves));
    index->shortcuts = memory_for_lookups(index->shortcut_mask + 1, sizeof *index->shortcuts);
}

void span_index_inherit(struct span_index *index, const struct span_index *parent, uint64_t time)
{
    index->parent = parent->leaves ? parent : parent->parent;
    index->inherited_at = parent->leaves ? time : min_u64(time, parent->inherited_at);
}

void span_index_free(struct span_index *index)
{
    free(index->edges);
    free(index->signposts);
    free(index->list_starts);
    free(index->lists);
    free(index->shortcuts);
}

static size_t signposted_edge(const struct span_index *index, uint64_t address)
{
    return EDGES_PER_SIGNPOST *
           count_up_to(index->signposts, index->leaves / EDGES_PER_SIGNPOST, address);
}

static size_t count_edges_up_to(const struct span_index *index, size_t first, uint64_t address)
{
    size_t count = (size_t)min_u64(EDGES_PER_SIGNPOST, index->leaves + 1 - first);
    /* Unlike a search, a count lets all these reads wait for memory at once. */
    size_t below = first;
    for (size_t i = 0; i < count; i++)
        below += index->edges[first + i] <= address;
    return below;
}

static uint32_t find_in_leaf(const struct span_index *index, size_t leaf, uint64_t time,
                             uint32_t *next)
{
    uint32_t latest = NO_INDEX;
    size_t node = index->leaves + leaf;
    for (unsigned level = 0; level < index->levels && node; level++, node /= 2) {
        const uint32_t *list = index->lists + index->list_starts[node];
        size_t count = index->list_starts[node + 1] - index->list_starts[node];
        size_t before = COUNT_PASSING(count, i, span_at(index, list[i])->time <= time);
        if (before && (latest == NO_INDEX || list[before - 1] > latest))
            latest = list[before - 1];
        if (before < count && list[before] < *next)
            *next = list[before];
    }
    return latest;
}

static _Atomic uint32_t *shortcut_for(const struct span_index *index, uint64_t address)
{
    return &index->shortcuts[address / SHORTCUT_GRAIN & index->shortcut_mask];
}

/* A span that may cover the address, or NO_INDEX. */
static uint32_t take_shortcut(const struct span_index *index, uint64_t address)
{
    return atomic_load_explicit(shortcut_for(index, address), memory_order_relaxed) - 1;
}

uint32_t span_find(const struct span_index *index, uint64_t address, uint64_t time,
                   struct span_bounds *bounds)
{
    for (uint64_t limit = UINT64_MAX; index;
         limit = min_u64(limit, index->inherited_at), index = index->parent) {
        if (!index->leaves)
            continue;
        uint32_t near = index->shortcuts ? take_shortcut(index, address) : NO_INDEX;
        const struct span *span = near == NO_INDEX ? NULL : span_at(index, near);
        if (span && span->start <= address && address < span->end &&
            span->time <= min_u64(time, limit)) {
            bounds->start = max_u64(bounds->start, span->start);
            bounds->end = min_u64(bounds->end, span->end);
            bounds->from = max_u64(bounds->from, span->time);
            return near;
        }
        size_t edges_below = count_edges_up_to(index, signposted_edge(index, address), address);
        if (edges_below)
            bounds->start = max_u64(bounds->start, index->edges[edges_below - 1]);
        if (edges_below <= index->leaves)
            bounds->end = min_u64(bounds->end, index->edges[edges_below]);
        if (!edges_below || edges_below > index->leaves)
            continue;
        uint32_t next = NO_INDEX;
        uint32_t latest = find_in_leaf(index, edges_below - 1, min_u64(time, limit), &next);
        uint64_t next_time = next == NO_INDEX ? UINT64_MAX : span_at(index, next)->time;
        if (next_time <= limit && next_time < bounds->until) {
            bounds->until = next_time;
            bounds->next = next;
        }
        if (latest == NO_INDEX)
            continue;
        span = span_at(index, latest);
        bounds->from = max_u64(bounds->from, span->time);
        if (index->shortcuts && next == NO_INDEX && span->start == index->edges[edges_below - 1] &&
            span->end == index->edges[edges_below])
            atomic_store_explicit(shortcut_for(index, address), latest + 1, memory_order_relaxed);
        return latest;
    }
    return NO_INDEX;
}

void span_prefetch(const struct span_index *index, const uint64_t *addresses, size_t count)
{
    while (index && !index->shortcuts)
        index = index->parent;
    count = index ? (size_t)min_u64(count, SPAN_MOST_PREFETCHED) : 0;
    uint64_t sought[SPAN_MOST_PREFETCHED];
    size_t places[SPAN_MOST_PREFETCHED], kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t near = take_shortcut(index, addresses[i]);
        if (near == NO_INDEX)
            sought[kept++] = addresses[i];
        else
            __builtin_prefetch(span_at(index, near));
    }
    count = kept;
    for (size_t i = 0; i < count; i++) {
        places[i] = signposted_edge(index, sought[i]);
        size_t end = (size_t)min_u64(places[i] + EDGES_PER_SIGNPOST, index->leaves);
        for (size_t edge = places[i]; edge <= end; edge += CACHE_LINE / sizeof(uint64_t)) {
            __builtin_prefetch(&index->edges[edge]);
            __builtin_prefetch(&index->list_starts[index->leaves + edge]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        size_t edges_below = count_edges_up_to(index, places[i], sought[i]);
        places[i] = index->list_starts[index->leaves + edges_below - 1];
        __builtin_prefetch(&index->lists[places[i]]);
    }
    for (size_t i = 0; i < count; i++)
        if (places[i] < index->list_starts[2 * index->leaves])
            __builtin_prefetch(span_at(index, index->lists[places[i]]));
}
