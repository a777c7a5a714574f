#include "report/resolver.h"

#include "native/dwarf_paths.h"
#include "report/codes.h"
#include "report/locator.h"

#define SPOTS_AHEAD 8L

struct resolved {
    uint32_t location;
    uint32_t depth; /* with its inlined calls; 0 until it is resolved */
};

struct resolver {
    struct resolver_setup setup;
    struct describer *describer;
    struct spot_list fresh;
    ARRAY(struct resolved) by_spot;
    ARRAY(uint32_t) waiting;
    struct locator locator;
    struct number_map modules; /* by binary, plus one */
    struct codes codes;
    uint32_t jit_module;
    uint32_t cut_stack; /* the location that stands for unknown callers, or NO_INDEX */
};

struct resolver *resolver_create(const struct resolver_setup *setup)
{
    struct resolver *resolver = memory_zeroed(1, sizeof *resolver);
    resolver->setup = *setup;
    resolver->describer = describer_create(&setup->sources);
    resolver->locator = (struct locator){.profile = setup->profile,
                                         .options = setup->sources.naming,
                                         .needs = setup->needs,
                                         .warnings = setup->warnings};
    resolver->codes =
        (struct codes){.profile = setup->profile, .timeline = &setup->sources.analysis->timeline};
    resolver->jit_module = profile_module(setup->profile, CODE_JIT, "[JIT]", "");
    resolver->cut_stack = NO_INDEX;
    return resolver;
}

void resolver_destroy(struct resolver *resolver)
{
    describer_destroy(resolver->describer);
    free(resolver->fresh.list.items);
    free(resolver->by_spot.items);
    free(resolver->waiting.items);
    locator_free(&resolver->locator);
    number_map_free(&resolver->modules);
    codes_free(&resolver->codes);
    free(resolver);
}

void resolver_take_spots(struct resolver *resolver, struct spots *spots)
{
    spots_take_fresh(spots, &resolver->fresh);
    describer_run(resolver->describer, &resolver->fresh);
    for (size_t i = 0; i < resolver->fresh.list.count; i++)
        *ARRAY_PUSH(&resolver->by_spot) = (struct resolved){0};
}

uint32_t resolver_logged_function(struct resolver *resolver, const char *name)
{
    return locator_unsampled_function(&resolver->locator, resolver->jit_module,
                                      *name ? name : IMAGE_UNNAMED);
}

static uint32_t module_of(struct resolver *resolver, const struct binary *binary)
{
    if (binary->is_image)
        return resolver->jit_module;
    uint64_t *known = number_map_at(&resolver->modules, (uintptr_t)binary, 0);
    if (!*known)
        *known = 1 + profile_module(resolver->setup.profile, CODE_NATIVE, binary->mapped->path,
                                    build_id_text(&binary->file.build_id).digits);
    return (uint32_t)*known - 1;
}

static struct holder holder_of(struct resolver *resolver, const struct spot *spot,
                               struct binary *binary)
{
    struct profile *profile = resolver->setup.profile;
    struct holder holder = {.module = resolver->jit_module, .code = NO_INDEX};
    if (spot->kind == SPOT_MAPPED)
        holder.module = module_of(resolver, binary);
    else if (spot->kind == SPOT_KERNEL)
        holder.module =
            profile_module(profile, CODE_KERNEL,
                           spot->part && spot->part->is_module ? spot->part->name : "[kernel]", "");
    else if (spot->kind == SPOT_UNKNOWN)
        holder.module = profile_module(profile, CODE_UNKNOWN, "[unknown]", "");
    if (spot->kind != SPOT_LOGGED && spot->kind != SPOT_MAPPED)
        return holder;
    holder.is_stand_in =
        holder.module == resolver->jit_module && is_stand_in_address(spot->address);
    if (resolver->setup.needs->needs_code && !holder.is_stand_in)
        holder.code = spot->kind == SPOT_LOGGED
                          ? codes_find_logged(&resolver->codes, spot->placement, spot->address,
                                              &holder.offset)
                          : codes_find_mapped(&resolver->codes, binary, spot->mapping,
                                              spot->address, &holder.offset);
    return holder;
}

static struct resolved resolve(struct resolver *resolver, uint32_t number)
{
    size_t index = number - (resolver->by_spot.count - resolver->fresh.list.count);
    struct description found = describer_result(resolver->describer, index);
    struct holder holder = holder_of(resolver, &resolver->fresh.list.items[index], found.binary);
    uint32_t location = locator_find(&resolver->locator, holder, &found.frames);
    if (holder.code != NO_INDEX)
        resolver->setup.profile->codes.items[holder.code].function =
            locator_function(&resolver->locator, holder.module, found.frames.list.items->name);
    bool shows_inlined = resolver->setup.sources.naming->shows_inlined;
    return (struct resolved){location, shows_inlined ? (uint32_t)found.frames.list.count : 1};
}

static uint32_t cut_stack(struct resolver *resolver)
{
    if (resolver->cut_stack != NO_INDEX)
        return resolver->cut_stack;
    struct holder holder = {.module = profile_module(resolver->setup.profile, CODE_UNKNOWN,
                                                     PERFDATA_CUT_STACK_NAME, ""),
                            .code = NO_INDEX};
    struct source_frame unnamed = {0};
    struct source_frames frames = {.list = {.items = &unnamed, .count = 1}};
    return resolver->cut_stack = locator_find(&resolver->locator, holder, &frames);
}

void resolver_prepare(struct resolver *resolver, const uint32_t *spots, size_t count)
{
    resolver->waiting.count = 0;
    for (size_t i = 0; i < count; i++)
        if (!resolver->by_spot.items[spots[i]].depth) {
            resolver->by_spot.items[spots[i]].depth = 1;
            *ARRAY_PUSH(&resolver->waiting) = spots[i];
        }
    size_t first_fresh = resolver->by_spot.count - resolver->fresh.list.count;
    ARRAY_FOR_EACH(spot, &resolver->waiting) {
        if (ARRAY_LAST(&resolver->waiting) - spot >= 2 * SPOTS_AHEAD) {
            __builtin_prefetch(&resolver->fresh.list.items[spot[SPOTS_AHEAD] - first_fresh]);
            describer_prefetch(resolver->describer, spot[2 * SPOTS_AHEAD] - first_fresh,
                               spot[SPOTS_AHEAD] - first_fresh,
                               spot[SPOTS_AHEAD / 2] - first_fresh);
        }
        resolver->by_spot.items[*spot] = resolve(resolver, *spot);
    }
}

bool resolver_find_stack(struct resolver *resolver, const uint32_t *spots, size_t count,
                         bool is_cut, location_list *locations)
{
    ARRAY_RESERVE(locations, count);
    size_t depth = 0, kept = locations->count;
    for (size_t i = 0; i < count; i++) {
        const struct resolved *known = &resolver->by_spot.items[spots[i]];
        depth += known->depth;
        if (!i || depth <= STACK_MAX_DEPTH)
            locations->items[kept++] = known->location;
    }
    locations->count = kept;
    if (is_cut || depth > STACK_MAX_DEPTH)
        *ARRAY_PUSH(locations) = cut_stack(resolver);
    return depth > STACK_MAX_DEPTH;
}
