#include "report/resolver.h"

#include "analysis/target.h"
#include "base/hash.h"
#include "native/binary.h"
#include "native/kernel_symbols.h"
#include "perfdata/recorded_host.h"
#include "report/jit_functions.h"
#include "report/locator.h"
#include "unwind/frames.h"

#define CACHE_BITS 15u

/* One byte of one piece of code, wherever and whenever that was mapped. */
struct site {
    uint32_t location;
    struct unwind_rule *rule;
};

struct cached {
    uint64_t address;
    uint64_t from;
    uint64_t duration;
    uint32_t space;
    struct resolved resolved;
};

struct known_binary {
    struct binary *binary;
    uint32_t module;
};

struct resolver {
    struct resolver_setup setup;
    const struct scan *scan;
    struct warnings *warnings;
    struct locator locator;
    struct source_frames frames;
    ARRAY(struct site) sites;
    struct number_map site_index; /* by what holds the code, and the offset in that; plus one */

    uint32_t jit_module;
    struct jit_functions jit_functions;
    struct frame_reader *frame_reader;
    struct number_map unwound_loads;
    struct file_search search;
    ARRAY(struct known_binary) binaries;
    struct number_map binary_index;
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
    resolver->locator = (struct locator){
        .profile = setup->profile, .options = setup->naming, .warnings = resolver->warnings};
    resolver->jit_module = profile_module(setup->profile, CODE_JIT, "[JIT]", "");
    resolver->jit_functions = (struct jit_functions){.needs_lines = setup->naming->needs_lines,
                                                     .warnings = resolver->warnings};
    resolver->frame_reader = frame_reader_create();
    file_search_init(&resolver->search, resolver->scan, setup->naming, resolver->warnings);
    return resolver;
}

void resolver_destroy(struct resolver *resolver)
{
    locator_free(&resolver->locator);
    free(resolver->frames.list.items);
    ARRAY_FOR_EACH(site, &resolver->sites)
        free(site->rule);
    free(resolver->sites.items);
    number_map_free(&resolver->site_index);
    jit_functions_free(&resolver->jit_functions);
    frame_reader_destroy(resolver->frame_reader);
    number_map_free(&resolver->unwound_loads);
    ARRAY_FOR_EACH(known, &resolver->binaries)
        binary_close(known->binary);
    free(resolver->binaries.items);
    number_map_free(&resolver->binary_index);
    file_search_free(&resolver->search);
    kernel_symbols_free(&resolver->kernel);
    free(resolver);
}

/* A new site has no location yet, and the caller fills it in. */
static struct site *site_in(struct resolver *resolver, const void *holder, uint64_t offset)
{
    uint64_t *known = number_map_at(&resolver->site_index, (uintptr_t)holder, offset);
    if (!*known) {
        *ARRAY_PUSH(&resolver->sites) = (struct site){.location = NO_INDEX};
        *known = resolver->sites.count;
    }
    return &resolver->sites.items[*known - 1];
}

static bool wants_source(const struct resolver *resolver)
{
    return resolver->setup.naming->shows_inlined || resolver->setup.naming->needs_lines;
}

/* For code of which at most the name is known. */
static struct site named_site(struct resolver *resolver, uint32_t module, const char *name)
{
    source_frames_begin(&resolver->frames, name);
    return (struct site){locator_find(&resolver->locator, module, &resolver->frames), NULL};
}

static struct unwind_rule *rule_in_dump(struct resolver *resolver, const struct dump *dump,
                                        const struct dump_load *load, uint32_t offset)
{
    struct target target = target_of_dump(dump, recorded_architecture(&resolver->scan->recording));
    /* Each site of a function reads the same data, and one warning is enough. */
    bool is_first = !(*number_map_at(&resolver->unwound_loads, (uintptr_t)load, 0))++;
    struct frames frames = frames_read(resolver->frame_reader, dump, load, target.is_64_bit,
                                       is_first ? resolver->warnings : NULL);
    struct frames_cfi table;
    Dwarf_Frame *state = NULL;
    if (frames_cfi_open(&table, dump, target, frames))
        dwarf_cfi_addrframe(table.cfi, offset, &state);
    struct unwind_rule *rule = unwind_rule_create(state);
    free(state);
    frames_cfi_close(&table);
    return rule;
}

static struct site site_in_dump(struct resolver *resolver, const struct placement *placement,
                                uint64_t address)
{
    const struct timeline *timeline = &resolver->setup.analysis->timeline;
    const struct dump *dump = placement_source(timeline, placement)->dump;
    const struct dump_load *load = placement_load(timeline, placement);
    uint32_t offset = (uint32_t)(address - placement->span.start);
    struct site *site = site_in(resolver, load, offset);
    if (site->location != NO_INDEX)
        return *site;
    jit_functions_describe(&resolver->jit_functions, dump, load, offset, &resolver->frames);
    site->location = locator_find(&resolver->locator, resolver->jit_module, &resolver->frames);
    if (resolver->scan->has_copied_stacks)
        site->rule = rule_in_dump(resolver, dump, load, offset);
    return *site;
}

/* A 32-bit process on a 64-bit kernel has another vDSO, under the same name. */
static const struct mapped_file *file_of(const struct processes *processes,
                                         const struct mapping *mapping)
{
    static const struct mapped_file small_vdso = {.path = "[vdso32]", .kind = MEMORY_FILE};
    const struct mapped_file *file = mapping_file(processes, mapping);
    bool is_small = sizeof(void *) > sizeof(uint32_t) && mapping->span.start <= UINT32_MAX;
    return is_small && strcmp(file->path, "[vdso]") == 0 ? &small_vdso : file;
}

static struct known_binary find_binary(struct resolver *resolver, const struct mapping *mapping)
{
    const struct processes *processes = &resolver->scan->processes;
    const struct mapped_file *file = file_of(processes, mapping);
    const struct file_identity *identity = &file->identity;
    uint64_t *index =
        number_map_at(&resolver->binary_index, (uintptr_t)file->path,
                      hash_bytes(identity->inode, identity->build_id, sizeof identity->build_id));
    if (!*index) {
        struct binary *binary =
            binary_open(&resolver->search, file, processes->list.items[mapping->process].pid);
        uint32_t module = file->kind == MEMORY_IMAGE
                              ? resolver->jit_module
                              : profile_module(resolver->setup.profile, CODE_NATIVE, file->path,
                                               build_id_text(&binary->file.build_id).digits);
        *ARRAY_PUSH(&resolver->binaries) = (struct known_binary){binary, module};
        *index = resolver->binaries.count;
    }
    return resolver->binaries.items[*index - 1];
}

static struct site site_in_file(struct resolver *resolver, const struct mapping *mapping,
                                uint64_t address)
{
    struct known_binary known = find_binary(resolver, mapping);
    uint64_t offset = address - mapping->span.start + mapping->file_offset;
    struct site *site = site_in(resolver, known.binary, offset);
    if (site->location != NO_INDEX)
        return *site;
    binary_describe(known.binary, offset, wants_source(resolver), &resolver->frames);
    site->location = locator_find(&resolver->locator, known.module, &resolver->frames);
    if (resolver->scan->has_copied_stacks) {
        Dwarf_Frame *state = binary_frame_state(known.binary, offset);
        site->rule = unwind_rule_create(state);
        free(state);
    }
    return *site;
}

static struct site unknown_site(struct resolver *resolver)
{
    return named_site(resolver,
                      profile_module(resolver->setup.profile, CODE_UNKNOWN, "[unknown]", ""), NULL);
}

static struct resolved find_in_process(struct resolver *resolver, uint32_t process,
                                       uint64_t address, uint64_t time, struct span_bounds *bounds)
{
    struct finding finding =
        timeline_find(&resolver->setup.analysis->timeline, process, address, time);
    *bounds = finding.bounds;
    struct resolved resolved = {.is_code = finding.content != CONTENT_NOTHING};
    struct site site;
    if (finding.content == CONTENT_FUNCTION || finding.content == CONTENT_MAP_ENTRY) {
        site = site_in_dump(resolver, finding.placement, address);
        resolved.is_contested = finding.placement->is_contested;
    } else if (finding.content == CONTENT_FILE || finding.content == CONTENT_IMAGE) {
        site = site_in_file(resolver, finding.mapping, address);
    } else {
        site = resolved.is_code ? named_site(resolver, resolver->jit_module, NULL)
                                : unknown_site(resolver);
    }
    resolved.location = site.location;
    resolved.rule = site.rule;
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
    return (struct resolved){.location = named_site(resolver, module, name).location,
                             .is_code = true};
}

static void look_up(struct resolver *resolver, uint32_t space, uint64_t address, uint64_t time,
                    struct cached *cached)
{
    struct span_bounds bounds = SPAN_UNBOUNDED;
    struct resolved resolved = {0};
    if (space == SPACE_KERNEL)
        resolved = find_in_kernel(resolver, address, time, &bounds);
    else if (space == SPACE_UNKNOWN)
        resolved.location = unknown_site(resolver).location;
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
