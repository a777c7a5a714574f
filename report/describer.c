/* Spots are dealt into lanes. A lane owns all that its spots need, so it is a job without locks. */
#include "report/describer.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "native/kernel_symbols.h"
#include "report/jit_functions.h"

/* Neighbouring functions of a dump share a lane, and so the pages that it maps. */
#define DUMP_LANES 16u
#define DUMP_STRETCH (2u << 20)
#define SPOTS_AHEAD 8

struct lane {
    struct binary *binary;
    struct jit_functions *functions;
    ARRAY(struct keyed) work; /* an order to work in, and a spot's index */
    struct source_frames frames;
};

struct result {
    const struct lane *lane;
    uint32_t first_frame;
    uint32_t frame_count;
};

struct describer {
    struct describer_setup setup;
    const struct spot *spots;
    ARRAY(struct result) results;
    ARRAY(struct lane *) lanes;
    struct number_map lane_numbers; /* by kind of spot and what the lane is for; plus one */
    ARRAY(struct keyed) jobs;       /* a rank, and a lane's number */
    bool has_loaded_kernel;
    struct kernel_symbols kernel;
};

struct describer *describer_create(const struct describer_setup *setup)
{
    struct describer *describer = memory_zeroed(1, sizeof *describer);
    describer->setup = *setup;
    return describer;
}

void describer_destroy(struct describer *describer)
{
    ARRAY_FOR_EACH(each, &describer->lanes) {
        struct lane *lane = *each;
        if (lane->functions)
            jit_functions_free(lane->functions);
        free(lane->functions);
        free(lane->work.items);
        free(lane->frames.list.items);
        free(lane);
    }
    free(describer->lanes.items);
    free(describer->results.items);
    free(describer->jobs.items);
    number_map_free(&describer->lane_numbers);
    kernel_symbols_free(&describer->kernel);
    free(describer);
}

static const char *kernel_name(struct describer *describer, const struct spot *spot)
{
    const struct describer_setup *setup = &describer->setup;
    if (setup->naming->skips_native_names)
        return NULL;
    if (!describer->has_loaded_kernel)
        kernel_symbols_load(&describer->kernel, &setup->analysis->scan.recording, setup->kernel,
                            setup->naming->kallsyms, setup->warnings);
    describer->has_loaded_kernel = true;
    return kernel_symbols_find(&describer->kernel, spot->part, spot->address);
}

static void describe(struct describer *describer, const struct lane *lane, const struct spot *spot,
                     struct source_frames *frames)
{
    const struct timeline *timeline = &describer->setup.analysis->timeline;
    const struct naming_options *naming = describer->setup.naming;
    if (spot->kind == SPOT_LOGGED)
        jit_functions_describe(lane->functions, placement_source(timeline, spot->placement)->dump,
                               placement_load(timeline, spot->placement), (uint32_t)spot->offset,
                               frames);
    else if (spot->kind == SPOT_MAPPED)
        binary_describe(lane->binary, spot->offset, naming->shows_inlined || naming->needs_lines,
                        frames);
    else
        source_frames_begin(frames,
                            spot->kind == SPOT_KERNEL ? kernel_name(describer, spot) : NULL);
}

static bool run_lane(void *context, size_t worker, size_t job, struct error *error)
{
    (void)worker;
    (void)error;
    struct describer *describer = context;
    struct lane *lane = describer->lanes.items[describer->jobs.items[job].value];
    struct source_frames frames = {0};
    sort_keyed(lane->work.items, lane->work.count);
    lane->frames.list.count = 0;
    ARRAY_FOR_EACH(item, &lane->work) {
        if (ARRAY_LAST(&lane->work) - item >= SPOTS_AHEAD) {
            __builtin_prefetch(&describer->spots[item[SPOTS_AHEAD].value]);
            __builtin_prefetch(&describer->results.items[item[SPOTS_AHEAD].value], 1);
        }
        describe(describer, lane, &describer->spots[item->value], &frames);
        describer->results.items[item->value] =
            (struct result){lane, (uint32_t)lane->frames.list.count, (uint32_t)frames.list.count};
        ARRAY_FOR_EACH(frame, &frames.list)
            *ARRAY_PUSH(&lane->frames.list) = *frame;
    }
    lane->work.count = 0;
    free(frames.list.items);
    return true;
}

static void add_lane(struct describer *describer, enum spot_kind kind, struct binary *binary)
{
    struct lane *lane = *ARRAY_PUSH(&describer->lanes) = memory_zeroed(1, sizeof *lane);
    lane->binary = binary;
    if (kind != SPOT_LOGGED)
        return;
    lane->functions = memory_zeroed(1, sizeof *lane->functions);
    lane->functions->needs_lines = describer->setup.naming->needs_lines;
    lane->functions->warnings = describer->setup.warnings;
    lane->functions->maps = describer->setup.analysis->sources.maps;
}

static void deal(struct describer *describer, const struct spot *spot)
{
    /* The kernel's symbols and a library's DWARF take long, and cannot be split. */
    static const uint8_t ranks[] = {[SPOT_KERNEL] = 0,
                                    [SPOT_MAPPED] = 1,
                                    [SPOT_LOGGED] = 2,
                                    [SPOT_UNNAMED] = 3,
                                    [SPOT_UNKNOWN] = 3};
    struct keyed item = {spot->offset, (uint64_t)(spot - describer->spots)};
    struct binary *binary = NULL;
    uint64_t owner = 0;
    if (spot->kind == SPOT_LOGGED) {
        const struct placement *placement = spot->placement;
        uint64_t offset = placement_load(&describer->setup.analysis->timeline, placement)->offset;
        owner = (placement->source + offset / DUMP_STRETCH) % DUMP_LANES;
        item.key = (uint64_t)placement->source << 32 | placement->load;
    } else if (spot->kind == SPOT_MAPPED) {
        binary = binaries_find(describer->setup.binaries, spot->mapping);
        owner = (uintptr_t)binary;
    }
    uint64_t *number = number_map_at(&describer->lane_numbers, spot->kind, owner);
    if (!*number) {
        add_lane(describer, spot->kind, binary);
        *number = describer->lanes.count;
    }
    struct lane *lane = describer->lanes.items[*number - 1];
    if (!lane->work.count)
        *ARRAY_PUSH(&describer->jobs) = (struct keyed){ranks[spot->kind], *number - 1};
    *ARRAY_PUSH(&lane->work) = item;
}

void describer_run(struct describer *describer, const struct spot_list *spots)
{
    describer->spots = spots->list.items;
    describer->jobs.count = 0;
    ARRAY_RESERVE(&describer->results, spots->list.count);
    ARRAY_FOR_EACH(spot, &spots->list)
        deal(describer, spot);
    sort_keyed(describer->jobs.items, describer->jobs.count);
    struct error unused;
    parallel_run(run_lane, describer, describer->jobs.count, &unused);
}

struct description describer_result(const struct describer *describer, size_t index)
{
    const struct result *result = &describer->results.items[index];
    struct description description = {.binary = result->lane->binary};
    description.frames.list.items = result->lane->frames.list.items + result->first_frame;
    description.frames.list.count = result->frame_count;
    return description;
}

void describer_prefetch(const struct describer *describer, size_t far, size_t middle, size_t near)
{
    __builtin_prefetch(&describer->results.items[far]);
    __builtin_prefetch(describer_result(describer, middle).frames.list.items);
    __builtin_prefetch(describer_result(describer, near).frames.list.items->name);
}
