#include "inject/finder.h"

#define PAGE_BYTES (UINT64_C(1) << FINDER_PAGE_SHIFT)
#define GRAIN_BYTES (UINT64_C(1) << FINDER_GRAIN_SHIFT)

static bool answers(const struct finder *finder, const struct remembered *known, uint64_t address)
{
    const struct span_bounds *bounds = &known->bounds;
    return bounds->start <= address && address < bounds->end && bounds->from <= finder->time &&
           finder->time < bounds->until && known->process == finder->process;
}

static void forget(struct finder *finder, const struct remembered *known)
{
    if (known->has_use && !known->is_inherited)
        uses_add(finder->uses, &known->use);
    else if (known->has_use && known->use.samples)
        finder->inherited->samples.items[known->use.placement] += known->use.samples;
}

struct remembered *finder_find(struct finder *finder, uint64_t address)
{
    /* Native addresses are many, but a single finding covers a whole library. */
    if (answers(finder, &finder->last, address))
        return &finder->last;
    struct remembered *known =
        &finder->by_grain[finder_slot(finder, address >> FINDER_GRAIN_SHIFT)];
    if (!answers(finder, known, address)) {
        forget(finder, known);
        struct finding finding =
            timeline_find(finder->timeline, finder->process, address, finder->time);
        *known = (struct remembered){
            .bounds = finding.bounds,
            .process = finder->process,
            .file = finding.mapping ? finding.mapping->file : NO_INDEX,
            .content = finding.content,
            .is_in_doubt = finding.verdict == VERDICT_AMBIGUOUS,
        };
        known->has_use = uses_choose(finder->uses, finder->timeline, finder->process, finder->tid,
                                     &finding, &known->use);
        if (known->has_use)
            known->is_inherited = inherited_take(finder->inherited, finder->timeline, &known->use);
        else
            inherited_leave_alone(finder->inherited, finder->timeline, finder->process,
                                  &finding.bounds);
    }
    if (known->content == CONTENT_FILE || known->content == CONTENT_NOTHING)
        finder->last = *known;
    return known;
}

void finder_finish(struct finder *finder)
{
    for (size_t i = 0; i < LENGTH_OF(finder->by_grain); i++)
        forget(finder, &finder->by_grain[i]);
}

void finder_prefetch(const struct finder *finder, const uint64_t *addresses, size_t count)
{
    uint64_t unsettled[SPAN_MOST_PREFETCHED];
    size_t kept = 0;
    for (size_t i = 0; i < count && i < LENGTH_OF(unsettled); i++) {
        size_t slot = finder_slot(finder, addresses[i] >> FINDER_PAGE_SHIFT);
        const struct remembered *known =
            &finder->by_grain[finder_slot(finder, addresses[i] >> FINDER_GRAIN_SHIFT)];
        __builtin_prefetch(&known->bounds);
        __builtin_prefetch(&known->use);
        unsettled[kept] = addresses[i];
        kept += !finder_is_settled(finder, &finder->pages[slot], addresses[i]);
    }
    if (kept > 1)
        span_prefetch(&finder->timeline->layers.items[finder->process].index, unsettled, kept);
}

/* The bits of the grains below this offset in a page. */
static uint64_t grains_below(uint64_t offset)
{
    return offset >= PAGE_BYTES ? UINT64_MAX : (UINT64_C(1) << offset / GRAIN_BYTES) - 1;
}

void finder_settle(struct finder *finder, struct settled_page *known, uint64_t address)
{
    const struct span_bounds *bounds = &finder_find(finder, address)->bounds;
    finder->settled_from = bounds->start;
    uint64_t page = address >> FINDER_PAGE_SHIFT;
    uint64_t base = page << FINDER_PAGE_SHIFT;
    if (!finder_page_holds(finder, known, page))
        *known = (struct settled_page){page, 0, 0, UINT64_MAX, finder->process};
    known->from = max_u64(known->from, bounds->from);
    known->until = min_u64(known->until, bounds->until);
    known->grains |= grains_below(bounds->end - base) &
                     ~grains_below(align_up(saturating_subtract(bounds->start, base), GRAIN_BYTES));
}
