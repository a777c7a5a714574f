#include "report/profile.h"

#include "base/hash.h"
#include "base/text.h"
#include "report/activity.h"

const char *const code_kind_names[] = {
    [CODE_JIT] = "jit",         [CODE_NATIVE] = "native",   [CODE_KERNEL] = "kernel",
    [CODE_UNKNOWN] = "unknown", [CODE_PROCESS] = "process",
};

const char *const tier_names[] = {
    [TIER_NONE] = "none",           [TIER_INTERPRETED] = "interpreted",
    [TIER_BASELINE] = "baseline",   [TIER_MIDDLE] = "mid-tier",
    [TIER_OPTIMISED] = "optimised", [TIER_PRECOMPILED] = "precompiled",
    [TIER_COMPILED] = "compiled",
};

const char *const category_names[] = {
    [CATEGORY_USER] = "user",           [CATEGORY_LIBRARY] = "library",
    [CATEGORY_RUNTIME] = "runtime",     [CATEGORY_INTERPRETER] = "interpreter",
    [CATEGORY_COLLECTOR] = "collector", [CATEGORY_COMPILER] = "compiler",
    [CATEGORY_NATIVE] = "native",       [CATEGORY_KERNEL] = "kernel",
    [CATEGORY_UNKNOWN] = "unknown",
};

const char *const activity_names[] = {
    [ACTIVITY_OPTIMISED] = "optimised code",
    [ACTIVITY_BASELINE] = "baseline code",
    [ACTIVITY_COMPILED] = "compiled code",
    [ACTIVITY_INTERPRETED] = "interpreted code",
    [ACTIVITY_RUNTIME] = "runtime and builtins",
    [ACTIVITY_COLLECTING] = "garbage collection",
    [ACTIVITY_COMPILING] = "compiling",
    [ACTIVITY_NATIVE] = "native code",
    [ACTIVITY_KERNEL] = "kernel",
    [ACTIVITY_UNKNOWN] = "unknown",
};

void profile_init(struct profile *profile)
{
    *profile = (struct profile){0};
    *ARRAY_PUSH(&profile->places) = (struct place){.file = profile_string(profile, "")};
}

void profile_free(struct profile *profile)
{
    string_set_free(&profile->strings);
    free(profile->modules.items);
    free(profile->definitions.items);
    free(profile->functions.items);
    free(profile->places.items);
    free(profile->locations.items);
    free(profile->nodes.items);
    free(profile->threads.items);
    free(profile->stacks.items);
    free(profile->samples.items);
    free(profile->compilations.items);
    ARRAY_FOR_EACH(code, &profile->codes)
        free(code->bytes);
    free(profile->codes.items);
    number_map_free(&profile->module_index);
    number_map_free(&profile->definition_index);
    number_map_free(&profile->namesake_index);
    number_map_free(&profile->function_index);
    number_map_free(&profile->place_index);
    free(profile->location_index.slots);
    number_map_free(&profile->stack_index);
    free(profile->node_index.slots);
    free(profile->inlined_calls.items);
}

void profile_move_stacks(struct profile *to, struct profile *from)
{
    const struct profile empty = {0};
    to->nodes = from->nodes;
    to->node_index = from->node_index;
    to->stacks = from->stacks;
    to->stack_index = from->stack_index;
    from->nodes = empty.nodes;
    from->node_index = empty.node_index;
    from->stacks = empty.stacks;
    from->stack_index = empty.stack_index;
    from->total = empty.total;
}

static uint64_t pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* The key's index. A new key gets `count`, and the caller then adds its item. */
static uint32_t index_of(struct number_map *map, uint64_t first, uint64_t second, size_t count)
{
    uint64_t *known = number_map_at(map, first, second);
    if (!*known)
        *known = count + 1;
    return (uint32_t)(*known - 1);
}

uint32_t profile_string(struct profile *profile, const char *text)
{
    if (!*text && profile->strings.strings.count)
        return 0;
    if (!text[text_plain_length(text)])
        return string_set_add(&profile->strings, text);
    char *plain = text_copy_plain(text);
    uint32_t string = string_set_add(&profile->strings, plain);
    free(plain);
    return string;
}

uint32_t profile_module(struct profile *profile, enum code_kind kind, const char *path,
                        const char *build_id)
{
    struct module module = {.kind = kind, .path = profile_string(profile, path)};
    module.build_id = profile_string(profile, build_id);
    uint32_t index = index_of(&profile->module_index, kind, pair(module.path, module.build_id),
                              profile->modules.count);
    if (index == profile->modules.count)
        *ARRAY_PUSH(&profile->modules) = module;
    return index;
}

uint32_t profile_definition(struct profile *profile, struct definition definition)
{
    uint32_t index =
        index_of(&profile->definition_index, pair(definition.module, definition.name),
                 pair(definition.place, definition.variant), profile->definitions.count);
    definition.function = NO_INDEX;
    if (index == profile->definitions.count)
        *ARRAY_PUSH(&profile->definitions) = definition;
    return index;
}

uint32_t profile_function(struct profile *profile, struct function function)
{
    uint32_t index = index_of(&profile->function_index, pair(function.definition, function.name),
                              function.is_named, profile->functions.count);
    if (index < profile->functions.count)
        return index;
    function.namesake = index_of(&profile->namesake_index, pair(function.module, function.name),
                                 function.is_named, index);
    struct definition *definition = &profile->definitions.items[function.definition];
    if (definition->function == NO_INDEX)
        definition->function = index;
    *ARRAY_PUSH(&profile->functions) = function;
    return index;
}

uint32_t profile_place(struct profile *profile, const char *file, uint32_t line, uint32_t column)
{
    return file ? profile_place_in(profile, profile_string(profile, file), line, column) : NO_PLACE;
}

uint32_t profile_place_in(struct profile *profile, uint32_t file, uint32_t line, uint32_t column)
{
    if (!*profile_text(profile, file))
        return NO_PLACE;
    struct place place = {file, line, column};
    uint32_t index =
        index_of(&profile->place_index, place.file, pair(line, column), profile->places.count);
    if (index == profile->places.count)
        *ARRAY_PUSH(&profile->places) = place;
    return index;
}

uint32_t profile_location(struct profile *profile, struct location location)
{
    location.category = function_definition(profile, location.function)->category;
    uint64_t hash = hash_word(0, pair(location.function, location.place));
    hash = hash_word(hash_word(hash, location.inlined_into), pair(location.code, location.offset));
    struct table_probe probe = table_probe(&profile->location_index, hash);
    for (uint32_t known; table_next(&profile->location_index, &probe, &known);)
        if (memcmp(&profile->locations.items[known], &location, sizeof location) == 0)
            return known;
    table_add(&profile->location_index, hash, (uint32_t)profile->locations.count);
    *ARRAY_PUSH(&profile->locations) = location;
    return (uint32_t)profile->locations.count - 1;
}

uint32_t profile_label(struct profile *profile, uint32_t module, const char *name,
                       enum category category)
{
    struct function function = {.module = module, .is_named = true};
    function.name = function.symbol = profile_string(profile, name);
    function.definition = profile_definition(
        profile,
        (struct definition){.module = module, .name = function.name, .category = category});
    return profile_location(profile,
                            (struct location){.function = profile_function(profile, function),
                                              .inlined_into = NO_INDEX,
                                              .code = NO_INDEX});
}

static uint32_t add_node(struct profile *profile, uint32_t parent, uint32_t location)
{
    if (profile->nodes.count == NO_INDEX - 1)
        memory_require(NULL);
    enum activity activity = activity_under(profile, parent, location);
    *ARRAY_PUSH(&profile->nodes) = (struct node){parent, location, activity};
    return (uint32_t)profile->nodes.count - 1;
}

static bool is_child(const struct profile *profile, uint32_t node, uint32_t parent,
                     uint32_t location)
{
    return profile->nodes.items[node].parent == parent &&
           profile->nodes.items[node].location == location;
}

static uint32_t child_of(struct profile *profile, uint32_t parent, uint32_t location)
{
    /* Most nodes come straight after their parents, and so need no place in the index. */
    uint32_t next = parent + 1;
    if (next == profile->nodes.count)
        return add_node(profile, parent, location);
    if (is_child(profile, next, parent, location))
        return next;
    uint64_t hash = hash_word(0, pair(parent, location));
    struct table_probe probe = table_probe(&profile->node_index, hash);
    for (uint32_t node; table_next(&profile->node_index, &probe, &node);)
        if (is_child(profile, node, parent, location))
            return node;
    table_add(&profile->node_index, hash, (uint32_t)profile->nodes.count);
    return add_node(profile, parent, location);
}

uint32_t profile_node(struct profile *profile, uint32_t parent, uint32_t location)
{
    const struct location *locations = profile->locations.items;
    for (; locations[location].inlined_into != NO_INDEX;
         location = locations[location].inlined_into)
        *ARRAY_PUSH(&profile->inlined_calls) = location;
    uint32_t node = child_of(profile, parent, location);
    while (profile->inlined_calls.count)
        node =
            child_of(profile, node, profile->inlined_calls.items[--profile->inlined_calls.count]);
    return node;
}

uint32_t profile_add_cost(struct profile *profile, uint32_t leaf, uint32_t thread, struct cost cost)
{
    uint32_t index = index_of(&profile->stack_index, leaf, thread, profile->stacks.count);
    if (index == profile->stacks.count)
        *ARRAY_PUSH(&profile->stacks) = (struct stack){.leaf = leaf, .thread = thread};
    cost_add(&profile->stacks.items[index].cost, cost);
    cost_add(&profile->total, cost);
    return index;
}
