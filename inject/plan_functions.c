#include "inject/plan_functions.h"
#include "base/sort.h"
#include "jitdump/kinship.h"
#include "jitdump/objects.h"
#include "jitdump/record.h"

/* Comparing loads reads their dump; this often, its pages are let go. */
#define RELEASE_AFTER 1024u

/* A function as one placement needs it. */
struct need {
    uint64_t source;
    uint64_t address;
    uint64_t load;
    uint64_t placement;
};

struct needs {
    ARRAY(struct need) list;
};

struct copies {
    struct number_map made; /* by load and address */
    uint64_t bytes_left;
};

static struct copies allow_copies(const struct sources *sources)
{
    struct copies copies = {.bytes_left = MAX_COPIED_BYTES};
    ARRAY_FOR_EACH(source, &sources->list)
        copies.bytes_left += source->dump ? source->dump->size : 0;
    return copies;
}

static uint64_t size_in_dump(const struct dump *dump, const struct dump_load *load)
{
    const uint64_t offsets[] = {load->offset, load->debug_offset, load->inline_offset};
    uint64_t size = 0;
    struct dump_record record;
    for (size_t i = 0; i < LENGTH_OF(offsets); i++)
        if (offsets[i] && !dump_decode_record(dump, offsets[i], &record))
            size += record.size;
    return size;
}

/* Unwinders take an image to lie at one address, so a moved function needs another. */
static uint64_t address_for(struct plan *plan, const struct timeline *timeline,
                            const struct placement *placement, struct copies *copies)
{
    const struct dump_load *load = placement_load(timeline, placement);
    uint64_t address = placement->span.start;
    if (!timeline->scan->has_copied_stacks || address == load->address)
        return load->address;
    if (number_map_find(&copies->made, (uintptr_t)load, address))
        return address;
    if (!copies->bytes_left) {
        plan->lacks_copies = true;
        return load->address;
    }
    number_map_at(&copies->made, (uintptr_t)load, address);
    copies->bytes_left = saturating_subtract(
        copies->bytes_left, size_in_dump(placement_source(timeline, placement)->dump, load));
    return address;
}

/* Whether two records say the same, whatever their times. Offset 0 stands for no record. */
static bool same_record(const struct dump *dump, uint64_t a, uint64_t b)
{
    struct dump_record first;
    struct dump_record second;
    if (!a || !b || dump_decode_record(dump, a, &first) || dump_decode_record(dump, b, &second))
        return a == b;
    return first.size == second.size &&
           memcmp(dump->bytes + a + RECORD_PREFIX_SIZE, dump->bytes + b + RECORD_PREFIX_SIZE,
                  first.size - RECORD_PREFIX_SIZE) == 0;
}

/* Each of node's worker threads logs the same builtins again. Texts may differ under one name. */
static bool is_repeat(const struct dump *dump, const struct dump_load *a, const struct dump_load *b)
{
    return !dump->source_texts.count && !dump_object_of(dump, a) && !dump_object_of(dump, b) &&
           a->size == b->size && a->address == b->address &&
           strcmp(dump_frame_name(dump, a), dump_frame_name(dump, b)) == 0 &&
           (dump_is_perf_map(dump) ||
            memcmp(dump_load_code(dump, a), dump_load_code(dump, b), a->size) == 0) &&
           same_record(dump, a->debug_offset, b->debug_offset) &&
           same_record(dump, a->unwind_offset, b->unwind_offset) &&
           same_record(dump, a->inline_offset, b->inline_offset);
}

static bool serves(const struct timeline *timeline, const struct planned_function *function,
                   const struct need *need, const struct plan_options *options)
{
    const struct dump *dump = timeline->sources->list.items[need->source].dump;
    if (function->source != need->source || function->address != need->address)
        return false;
    return function->load == need->load ||
           (!options->keeps_repeats &&
            is_repeat(dump, planned_load(timeline, function), &dump->loads.items[need->load]));
}

static void mark_overlaid(struct plan *plan)
{
    struct planned_function *furthest = NULL;
    ARRAY_FOR_EACH(function, &plan->functions) {
        if (furthest && furthest->source != function->source)
            furthest = NULL;
        if (furthest && function->address < furthest->address + furthest->size)
            function->is_overlaid = furthest->is_overlaid = true;
        if (!furthest || function->address + function->size > furthest->address + furthest->size)
            furthest = function;
    }
}

/* `function_of` is by placement; here it only marks those that have been met. */
static void collect_needs(struct needs *needs, uint32_t *function_of, struct plan *plan,
                          const struct uses *uses, const struct timeline *timeline)
{
    struct copies copies = allow_copies(timeline->sources);
    ARRAY_FOR_EACH(use, &uses->list) {
        if (use->kind == USE_MEMORY || function_of[use->placement])
            continue;
        function_of[use->placement] = NO_INDEX;
        const struct placement *placement = &timeline->placements.items[use->placement];
        uint64_t address = address_for(plan, timeline, placement, &copies);
        *ARRAY_PUSH(&needs->list) =
            (struct need){placement->source, address, placement->load, use->placement};
    }
    number_map_free(&copies.made);
    ARRAY_SORT_BY(&needs->list, load);
    ARRAY_SORT_BY(&needs->list, address);
    ARRAY_SORT_BY(&needs->list, source);
}

void plan_functions(struct plan *plan, struct uses *uses, const struct timeline *timeline,
                    const struct plan_options *options)
{
    struct needs needs = {0};
    uint32_t *function_of = memory_zeroed(timeline->placements.count, sizeof *function_of);
    collect_needs(&needs, function_of, plan, uses, timeline);
    const struct need *previous = NULL;
    size_t comparisons = 0;
    ARRAY_FOR_EACH(need, &needs.list) {
        const struct placement *placement = &timeline->placements.items[need->placement];
        bool same_load = previous && memcmp(previous, need, offsetof(struct need, placement)) == 0;
        if (!same_load &&
            (!previous || !serves(timeline, ARRAY_LAST(&plan->functions), need, options)))
            *ARRAY_PUSH(&plan->functions) = (struct planned_function){
                .address = need->address,
                .time = placement->span.time,
                .source = placement->source,
                .load = placement->load,
                .size = (uint32_t)(placement->span.end - placement->span.start),
            };
        function_of[need->placement] = (uint32_t)plan->functions.count - 1;
        if (previous && previous->address == need->address && ++comparisons % RELEASE_AFTER == 0)
            dump_release_pages(placement_source(timeline, placement)->dump);
        previous = need;
    }
    ARRAY_FOR_EACH(use, &uses->list) {
        if (use->kind == USE_MEMORY)
            continue;
        use->function = function_of[use->placement];
        plan->functions.items[use->function].samples += use->samples;
    }
    free(function_of);
    free(needs.list.items);
    mark_overlaid(plan);
}
