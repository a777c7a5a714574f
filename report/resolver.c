#include "report/resolver.h"

#include "native/kernel_symbols.h"
#include "report/codes.h"
#include "report/jit_functions.h"
#include "report/locator.h"

#define CACHE_BITS 15u

struct cached {
    uint64_t address;
    uint64_t from;
    uint64_t duration;
    uint32_t space;
    struct resolved resolved;
};

struct resolver {
    struct resolver_setup setup;
    const struct scan *scan;
    struct warnings *warnings;
    struct locator locator;
    struct source_frames frames;
    struct number_map locations; /* by what holds the code, and the offset in that; plus one */
    struct number_map modules;   /* by binary, plus one */

    struct codes codes;
    uint32_t jit_module;
    struct jit_functions jit_functions;
    bool has_loaded_kernel;
    struct kernel_symbols kernel;

    struct cached cache[1u << CACHE_BITS];
};

struct resolver *resolver_create(const struct resolver_setup *setup)
{
    struct resolver *resolver = memory_zeroed(1, sizeof *resolver);
    resolver->setup = *setup;
    resolver->scan = &setup->analysis->scan;
    resolver->warnings = &setup->analysis->warnings;
    resolver->locator = (struct locator){.profile = setup->profile,
                                         .options = setup->naming,
                                         .needs = setup->needs,
                                         .warnings = resolver->warnings};
    resolver->codes =
        (struct codes){.profile = setup->profile, .timeline = &setup->analysis->timeline};
    resolver->jit_module = profile_module(setup->profile, CODE_JIT, "[JIT]", "");
    resolver->jit_functions = (struct jit_functions){.needs_lines = setup->naming->needs_lines,
                                                     .warnings = resolver->warnings};
    return resolver;
}

void resolver_destroy(struct resolver *resolver)
{
    locator_free(&resolver->locator);
    free(resolver->frames.list.items);
    number_map_free(&resolver->locations);
    number_map_free(&resolver->modules);
    codes_free(&resolver->codes);
    jit_functions_free(&resolver->jit_functions);
    kernel_symbols_free(&resolver->kernel);
    free(resolver);
}

static bool wants_source(const struct resolver *resolver)
{
    return resolver->setup.naming->shows_inlined || resolver->setup.naming->needs_lines;
}

/* For code of which at most the name is known. */
static uint32_t named_location(struct resolver *resolver, uint32_t module, const char *name)
{
    source_frames_begin(&resolver->frames, name);
    return locator_find(&resolver->locator, (struct holder){.module = module, .code = NO_INDEX},
                        &resolver->frames);
}

/* For the frames at hand. */
static uint32_t held_location(struct resolver *resolver, struct holder holder)
{
    uint32_t location = locator_find(&resolver->locator, holder, &resolver->frames);
    if (holder.code != NO_INDEX)
        resolver->setup.profile->codes.items[holder.code].function =
            locator_function(&resolver->locator, holder.module, resolver->frames.list.items->name);
    return location;
}

uint32_t resolver_logged_function(struct resolver *resolver, const char *name)
{
    return locator_function(&resolver->locator, resolver->jit_module,
                            jit_functions_keep_name(&resolver->jit_functions, name));
}

static uint32_t location_in_dump(struct resolver *resolver, const struct placement *placement,
                                 uint64_t address)
{
    const struct timeline *timeline = &resolver->setup.analysis->timeline;
    const struct dump *dump = placement_source(timeline, placement)->dump;
    const struct dump_load *load = placement_load(timeline, placement);
    uint32_t offset = (uint32_t)(address - placement->span.start);
    uint64_t *known = number_map_at(&resolver->locations, (uintptr_t)load, offset);
    if (!*known) {
        jit_functions_describe(&resolver->jit_functions, dump, load, offset, &resolver->frames);
        struct holder holder = {resolver->jit_module, is_stand_in_address(address), NO_INDEX, 0};
        if (resolver->setup.needs->needs_code && !holder.is_stand_in)
            holder.code = codes_find_logged(&resolver->codes, placement, address, &holder.offset);
        *known = held_location(resolver, holder) + 1;
    }
    return (uint32_t)*known - 1;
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

static uint32_t location_in_file(struct resolver *resolver, const struct mapping *mapping,
                                 uint64_t address)
{
    struct binary *binary = binaries_find(resolver->setup.binaries, mapping);
    uint64_t offset = address - mapping->span.start + mapping->file_offset;
    uint64_t *known = number_map_at(&resolver->locations, (uintptr_t)binary, offset);
    if (!*known) {
        binary_describe(binary, offset, wants_source(resolver), &resolver->frames);
        struct holder holder = {module_of(resolver, binary),
                                binary->is_image && is_stand_in_address(address), NO_INDEX, 0};
        if (resolver->setup.needs->needs_code && !holder.is_stand_in)
            holder.code =
                codes_find_mapped(&resolver->codes, binary, mapping, address, &holder.offset);
        *known = held_location(resolver, holder) + 1;
    }
    return (uint32_t)*known - 1;
}

static uint32_t unknown_location(struct resolver *resolver, const char *name)
{
    return named_location(resolver, profile_module(resolver->setup.profile, CODE_UNKNOWN, name, ""),
                          NULL);
}

uint32_t resolver_cut_stack(struct resolver *resolver)
{
    return unknown_location(resolver, PERFDATA_CUT_STACK_NAME);
}

static struct resolved find_in_process(struct resolver *resolver, uint32_t process,
                                       uint64_t address, uint64_t time, struct span_bounds *bounds)
{
    struct finding finding =
        timeline_find(&resolver->setup.analysis->timeline, process, address, time);
    *bounds = finding.bounds;
    struct resolved resolved = {0};
    if (finding.content == CONTENT_FUNCTION || finding.content == CONTENT_MAP_ENTRY) {
        resolved.location = location_in_dump(resolver, finding.placement, address);
        resolved.is_contested = finding.placement->is_contested;
    } else if (finding.content == CONTENT_FILE || finding.content == CONTENT_IMAGE) {
        resolved.location = location_in_file(resolver, finding.mapping, address);
    } else if (finding.content == CONTENT_UNNAMED) {
        resolved.location = named_location(resolver, resolver->jit_module, NULL);
    } else {
        resolved.location = unknown_location(resolver, "[unknown]");
    }
    return resolved;
}

static struct resolved find_in_kernel(struct resolver *resolver, uint64_t address, uint64_t time,
                                      struct span_bounds *bounds)
{
    const struct resolver_setup *setup = &resolver->setup;
    if (!resolver->has_loaded_kernel)
        kernel_symbols_load(&resolver->kernel, &resolver->scan->recording, setup->kernel,
                            setup->naming->kallsyms, resolver->warnings);
    resolver->has_loaded_kernel = true;
    const struct kernel_part *part = kernel_layout_find(setup->kernel, address, time, bounds);
    uint32_t module = profile_module(setup->profile, CODE_KERNEL,
                                     part && part->is_module ? part->name : "[kernel]", "");
    const char *name = kernel_symbols_find(&resolver->kernel, part, address);
    return (struct resolved){.location = named_location(resolver, module, name)};
}

static void look_up(struct resolver *resolver, uint32_t space, uint64_t address, uint64_t time,
                    struct cached *cached)
{
    struct span_bounds bounds = SPAN_UNBOUNDED;
    struct resolved resolved = {0};
    if (space == SPACE_KERNEL)
        resolved = find_in_kernel(resolver, address, time, &bounds);
    else if (space == SPACE_UNKNOWN)
        resolved.location = unknown_location(resolver, "[unknown]");
    else
        resolved = find_in_process(resolver, space, address, time, &bounds);
    const struct location *locations = resolver->setup.profile->locations.items;
    for (uint32_t outer = locations[resolved.location].inlined_into;
         outer != NO_INDEX && resolved.inlined_calls < UINT16_MAX;
         outer = locations[outer].inlined_into)
        resolved.inlined_calls++;
    *cached = (struct cached){address, bounds.from, bounds.until - bounds.from, space, resolved};
}

struct resolved resolver_find(struct resolver *resolver, uint32_t space, uint64_t address,
                              uint64_t time)
{
    uint64_t hash = (address + ((uint64_t)space << 40)) * UINT64_C(0x9e3779b97f4a7c15);
    struct cached *cached = &resolver->cache[hash >> (64 - CACHE_BITS)];
    if (cached->address != address || cached->space != space ||
        time - cached->from >= cached->duration)
        look_up(resolver, space, address, time, cached);
    return cached->resolved;
}
