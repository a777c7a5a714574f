#include "report/own_code.h"

#include <string.h>

#include "report/interpreted.h"

static bool names_interpreted_functions(const struct profile *profile)
{
    ARRAY_FOR_EACH(location, &profile->locations)
        if (location->tier == TIER_INTERPRETED)
            return true;
    return false;
}

bool *list_own_functions(const struct profile *profile)
{
    bool *is_own = memory_zeroed(profile->functions.count + 1, sizeof *is_own);
    bool has_interpreted = names_interpreted_functions(profile);
    for (uint32_t i = 0; i < profile->functions.count; i++)
        is_own[i] = function_definition(profile, i)->category == CATEGORY_USER ||
                    (function_module(profile, i)->kind == CODE_JIT &&
                     (!profile->functions.items[i].is_named ||
                      (!has_interpreted && stands_for_interpreted(profile, i))));
    return is_own;
}

struct pruned {
    uint32_t node;   /* of the new tree, for a stack that ends at an old node */
    uint32_t holder; /* the same, above the calls that the old node was inlined into */
    bool has_own;
};

bool is_label(const struct profile *profile, uint32_t function)
{
    const struct module *module = function_module(profile, function);
    return module->kind == CODE_PROCESS ||
           (module->kind == CODE_UNKNOWN &&
            strcmp(profile_text(profile, module->path), "[unknown]") != 0);
}

/* By location: the innermost that stays of it and the calls that hold it, or NO_INDEX. */
static uint32_t *prune_locations(struct profile *profile, const bool *is_own)
{
    size_t count = profile->locations.count;
    uint32_t *kept = memory_zeroed(count + 1, sizeof *kept);
    for (size_t i = 0; i < count; i++) {
        struct location location = profile->locations.items[i];
        if (location.inlined_into != NO_INDEX)
            location.inlined_into = kept[location.inlined_into];
        kept[i] = is_own[location.function] || is_label(profile, location.function)
                      ? profile_location(profile, location)
                      : location.inlined_into;
    }
    return kept;
}

static struct pruned *prune_nodes(struct profile *profile, const struct profile *old)
{
    bool *is_own = list_own_functions(profile);
    uint32_t *kept = prune_locations(profile, is_own);
    struct pruned *pruned = memory_zeroed(old->nodes.count + 1, sizeof *pruned);
    for (size_t i = 0; i < old->nodes.count; i++) {
        const struct node *node = &old->nodes.items[i];
        const struct location *location = &profile->locations.items[node->location];
        struct pruned *own = &pruned[i];
        *own = node->parent == NO_INDEX ? (struct pruned){NO_INDEX, NO_INDEX, false}
                                        : pruned[node->parent];
        if (location->inlined_into == NO_INDEX)
            own->holder = own->node;
        own->has_own |= is_own[location->function];
        if (is_own[location->function] || is_label(profile, location->function))
            own->node = profile_node(profile, own->holder, kept[node->location]);
    }
    free(kept);
    free(is_own);
    return pruned;
}

static const enum category categories[ACTIVITY_COUNT] = {
    [ACTIVITY_RUNTIME] = CATEGORY_RUNTIME,    [ACTIVITY_COLLECTING] = CATEGORY_COLLECTOR,
    [ACTIVITY_COMPILING] = CATEGORY_COMPILER, [ACTIVITY_NATIVE] = CATEGORY_NATIVE,
    [ACTIVITY_KERNEL] = CATEGORY_KERNEL,      [ACTIVITY_UNKNOWN] = CATEGORY_UNKNOWN};

/* Generated code that is not the user's came with the runtime. */
enum activity stand_in_activity(enum activity activity)
{
    return categories[activity] == CATEGORY_USER ? ACTIVITY_RUNTIME : activity;
}

static uint32_t activity_label(struct profile *profile, enum activity activity)
{
    activity = stand_in_activity(activity);
    enum code_kind kind = activity == ACTIVITY_KERNEL    ? CODE_KERNEL
                          : activity == ACTIVITY_UNKNOWN ? CODE_UNKNOWN
                                                         : CODE_NATIVE;
    char *name = string_format("[%s]", activity_names[activity]);
    uint32_t location =
        profile_label(profile, profile_module(profile, kind, name, ""), name, categories[activity]);
    free(name);
    return location;
}

void keep_own_functions(struct profile *profile)
{
    struct profile old = {0};
    profile_move_stacks(&old, profile);
    struct pruned *pruned = prune_nodes(profile, &old);
    uint32_t *new_stacks = memory_zeroed(old.stacks.count + 1, sizeof *new_stacks);
    ARRAY_FOR_EACH(stack, &old.stacks) {
        uint32_t leaf = pruned[stack->leaf].node;
        const struct node *end = &old.nodes.items[stack->leaf];
        if (!pruned[stack->leaf].has_own &&
            !is_label(profile, profile->locations.items[end->location].function)) {
            enum activity activity = activity_in(&profile->threads.items[stack->thread], end);
            leaf = profile_node(profile, leaf, activity_label(profile, activity));
        }
        new_stacks[stack - old.stacks.items] =
            profile_add_cost(profile, leaf, stack->thread, stack->cost);
    }
    ARRAY_FOR_EACH(sample, &profile->samples)
        sample->stack = new_stacks[sample->stack];
    free(new_stacks);
    free(pruned);
    profile_free(&old);
}
