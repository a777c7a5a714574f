#include "report/spots.h"

#include "base/parallel.h"

#define CACHE_BITS 14u
#define FRAMES_AHEAD 24u

struct cached {
    uint64_t address;
    uint64_t from;
    uint64_t duration;
    uint32_t space;
    unsigned number : 31;
    unsigned is_in_doubt : 1;
};

struct spot_finder {
    struct spots *spots;
    struct cached cache[1u << CACHE_BITS];
};

struct spot_finder *spot_finder_create(struct spots *spots)
{
    struct spot_finder *finder = memory_for_lookups(1, sizeof *finder);
    finder->spots = spots;
    return finder;
}

void spots_take_fresh(struct spots *spots, struct spot_list *out)
{
    struct spot_list used = *out;
    *out = spots->fresh;
    spots->fresh = used;
    spots->fresh.list.count = 0;
}

void spots_free(struct spots *spots)
{
    number_map_free(&spots->numbers);
    free(spots->fresh.list.items);
}

/* `holder` tells the piece of code from others of its kind. */
static uint32_t number_of(struct spots *spots, const struct spot *spot, uint64_t holder)
{
    parallel_lock_briefly(&spots->lock);
    uint64_t *known = number_map_at(&spots->numbers, holder << 3 | spot->kind, spot->offset);
    size_t count = spots->numbers.entries.count;
    if (!*known) {
        if (count > INT32_MAX)
            memory_require(NULL);
        *ARRAY_PUSH(&spots->fresh.list) = *spot;
        *known = count;
    }
    uint32_t number = (uint32_t)*known - 1;
    /* So that nothing depends on which thread came first. */
    if (count - number <= spots->fresh.list.count) {
        struct spot *kept = spots->fresh.list.items + spots->fresh.list.count - (count - number);
        if (spot->slice < kept->slice)
            *kept = *spot;
    }
    pthread_mutex_unlock(&spots->lock);
    return number;
}

/* Returns the holder. */
static uint64_t place_in_process(struct spot *spot, const struct finding *finding)
{
    if (finding->content == CONTENT_FUNCTION || finding->content == CONTENT_MAP_ENTRY) {
        spot->kind = SPOT_LOGGED;
        spot->placement = finding->placement;
        spot->offset = spot->address - finding->placement->span.start;
        return (uint64_t)finding->placement->source << 29 | finding->placement->load;
    }
    if (finding->content == CONTENT_FILE || finding->content == CONTENT_IMAGE) {
        const struct mapping *mapping = finding->mapping;
        spot->kind = SPOT_MAPPED;
        spot->mapping = mapping;
        spot->offset = spot->address - mapping->span.start + mapping->file_offset;
        /* One name may stand for two files: see binaries_find(). */
        return (uint64_t)mapping->file << 1 | (mapping->span.start <= UINT32_MAX);
    }
    spot->kind = finding->content == CONTENT_UNNAMED ? SPOT_UNNAMED : SPOT_UNKNOWN;
    return 0;
}

static struct cached look_up(struct spots *spots, const struct stack_frame *frame, uint64_t time,
                             uint32_t slice)
{
    struct spot spot = {.kind = SPOT_UNKNOWN, .slice = slice, .address = frame->address};
    struct span_bounds bounds = SPAN_UNBOUNDED;
    uint64_t holder = 0;
    bool is_in_doubt = false;
    if (frame->space == SPACE_KERNEL) {
        spot.kind = SPOT_KERNEL;
        spot.offset = frame->address;
        spot.part = kernel_layout_find(spots->kernel, frame->address, time, &bounds);
        holder = spot.part ? (uint64_t)(spot.part - spots->kernel->parts.items) + 1 : 0;
    } else if (frame->space != SPACE_UNKNOWN) {
        struct finding finding = timeline_find(spots->timeline, frame->space, frame->address, time);
        bounds = finding.bounds;
        is_in_doubt = finding.verdict == VERDICT_AMBIGUOUS;
        holder = place_in_process(&spot, &finding);
    }
    return (struct cached){frame->address,
                           bounds.from,
                           bounds.until - bounds.from,
                           frame->space,
                           number_of(spots, &spot, holder) & INT32_MAX,
                           is_in_doubt};
}

static struct cached *slot_of(struct spot_finder *finder, const struct stack_frame *frame)
{
    uint64_t key = frame->address + ((uint64_t)frame->space << 40);
    return &finder->cache[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CACHE_BITS)];
}

bool spots_find(struct spot_finder *finder, const struct sample_walk *sample, uint32_t slice,
                uint32_t *numbers)
{
    const struct stack_frame *leaf = sample->frames.items;
    const uint64_t time = sample->time;
    bool is_in_doubt = false;
    for (size_t i = sample->frames.count; i--;) {
        const struct stack_frame *frame = &leaf[i];
        struct cached *cached = slot_of(finder, frame);
        __builtin_prefetch(slot_of(finder, &leaf[saturating_subtract(i, FRAMES_AHEAD)]));
        if (cached->address != frame->address || cached->space != frame->space ||
            time - cached->from >= cached->duration)
            *cached = look_up(finder->spots, frame, time, slice);
        numbers[i] = cached->number;
        is_in_doubt = cached->is_in_doubt;
    }
    return is_in_doubt;
}
