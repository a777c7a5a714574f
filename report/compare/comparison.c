#include "report/compare/comparison.h"

#include "base/sort.h"
#include "report/unsampled_row.h"

/* Work that is worth this many samples gets none in fewer than one run in a hundred. */
#define FEWEST_SURE_SAMPLES 5u

/* The part of a row's change that lies in one function under it. */
struct callee {
    uint32_t row;
    const char *name;
    double change;
};

struct comparer {
    struct comparison *result;
    struct candidates candidates;
    uint32_t *candidate_of[SIDE_COUNT]; /* by definition */
    struct changed_cost *rows;          /* by match */
    struct number_map callee_index;     /* by the matches of a row and of a leaf under it */
    ARRAY(struct callee) callees;
};

static uint32_t definition_at(const struct profile *profile, uint32_t node)
{
    return profile->functions.items[node_location(profile, node)->function].definition;
}

/* By definition: its samples with those of its callees. Free the result. */
static uint64_t *count_samples_under(const struct profile *profile)
{
    uint64_t *by_node = memory_zeroed(profile->nodes.count, sizeof *by_node);
    uint64_t *counts = memory_zeroed(profile->definitions.count, sizeof *counts);
    ARRAY_FOR_EACH(stack, &profile->stacks)
        by_node[stack->leaf] += stack->cost.samples;
    for (uint32_t node = (uint32_t)profile->nodes.count; node--;) {
        counts[definition_at(profile, node)] += by_node[node];
        if (profile->nodes.items[node].parent != NO_INDEX)
            by_node[profile->nodes.items[node].parent] += by_node[node];
    }
    free(by_node);
    return counts;
}

/* Native code goes by its binary, since only one build may have debugging data. */
static struct candidate describe(struct string_set *texts, const struct profile *profile,
                                 const struct definition *definition)
{
    const struct module *module = &profile->modules.items[definition->module];
    struct place place = profile->places.items[definition->place];
    if (module->kind != CODE_JIT || definition->place == NO_PLACE)
        place = (struct place){.file = module->path};
    const char *name = profile_text(profile, definition->name);
    if (module_is_unsampled(profile, module))
        name = ""; /* one row, whatever the causes */
    return (struct candidate){
        .path = string_set_add(texts, profile_text(profile, place.file)),
        .name = string_set_add(texts, name),
        .line = place.line,
        .column = place.column,
        .is_anonymous = place.line && (*name == '(' || *name == '<'),
        .is_faint = true,
    };
}

static void list_candidates(struct comparer *comparer, enum side side)
{
    const struct profile *profile = comparer->result->profiles[side];
    struct candidates *candidates = &comparer->candidates;
    uint64_t *samples = count_samples_under(profile);
    struct number_map index = {0};
    comparer->candidate_of[side] = memory_zeroed(profile->definitions.count, sizeof(uint32_t));
    for (size_t i = 0; i < profile->definitions.count; i++) {
        struct candidate one =
            describe(&candidates->texts, profile, &profile->definitions.items[i]);
        one.side = side;
        uint64_t *known = number_map_at(&index, (uint64_t)one.path << 32 | one.name,
                                        (uint64_t)one.line << 32 | one.column);
        if (!*known) {
            *ARRAY_PUSH(&candidates->list) = one;
            *known = candidates->list.count;
        }
        comparer->candidate_of[side][i] = (uint32_t)*known - 1;
        candidates->list.items[*known - 1].is_faint &= samples[i] < FEWEST_SURE_SAMPLES;
    }
    number_map_free(&index);
    free(samples);
}

static const struct candidate *candidate_for(const struct comparer *comparer, enum side side,
                                             uint32_t definition)
{
    return &comparer->candidates.list.items[comparer->candidate_of[side][definition]];
}

static void begin_rows(struct comparer *comparer)
{
    struct comparison *result = comparer->result;
    size_t count = comparer->candidates.list.count;
    comparer->rows = memory_resize(NULL, count, sizeof *comparer->rows);
    for (size_t i = 0; i < count; i++)
        comparer->rows[i] = (struct changed_cost){.definitions = {NO_INDEX, NO_INDEX}};
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        size_t definitions = result->profiles[side]->definitions.count;
        result->matches[side] = memory_zeroed(definitions, sizeof(uint32_t));
        for (uint32_t i = 0; i < definitions; i++) {
            const struct candidate *one = candidate_for(comparer, side, i);
            result->matches[side][i] = one->match;
            comparer->rows[one->match].definitions[side] = i;
            comparer->rows[one->match].is_pooled = one->is_pooled;
        }
    }
}

/* By node: the nearest of the user's own functions, or NO_INDEX. Free the result. */
static uint32_t *find_owners(const struct profile *profile)
{
    uint32_t *owners = memory_zeroed(profile->nodes.count, sizeof *owners);
    for (uint32_t node = 0; node < profile->nodes.count; node++) {
        uint32_t parent = profile->nodes.items[node].parent;
        uint32_t definition = definition_at(profile, node);
        if (parent == NO_INDEX)
            owners[node] = NO_INDEX;
        else if (profile->definitions.items[definition].category == CATEGORY_USER)
            owners[node] = definition;
        else
            owners[node] = owners[parent];
    }
    return owners;
}

static void charge_stacks(struct comparer *comparer, enum side side)
{
    const struct profile *profile = comparer->result->profiles[side];
    uint32_t *owners = find_owners(profile);
    ARRAY_FOR_EACH(stack, &profile->stacks) {
        uint32_t leaf = definition_at(profile, stack->leaf);
        uint32_t owner = owners[stack->leaf] == NO_INDEX ? leaf : owners[stack->leaf];
        uint32_t row = comparer->result->matches[side][owner];
        cost_add(&comparer->rows[row].difference.costs[side], stack->cost);
        if (owner == leaf)
            continue;
        uint64_t *known =
            number_map_at(&comparer->callee_index, row, comparer->result->matches[side][leaf]);
        if (!*known) {
            *ARRAY_PUSH(&comparer->callees) = (struct callee){
                row, profile_text(profile, profile->definitions.items[leaf].name), 0};
            *known = comparer->callees.count;
        }
        comparer->callees.items[*known - 1].change +=
            (side == AFTER ? 1 : -1) * (double)stack->cost.period;
    }
    free(owners);
}

static void rank(struct comparer *comparer)
{
    struct comparison *result = comparer->result;
    ARRAY(struct keyed) order = {0};
    for (size_t i = 0; i < comparer->candidates.list.count; i++) {
        struct difference *difference = &comparer->rows[i].difference;
        const struct cost *costs = difference->costs;
        *difference = difference_of_parts(costs, &result->whole);
        uint64_t size = max_u64(costs[BEFORE].period, costs[AFTER].period) -
                        min_u64(costs[BEFORE].period, costs[AFTER].period);
        if (costs[BEFORE].samples || costs[AFTER].samples)
            *ARRAY_PUSH(&order) = (struct keyed){UINT64_MAX - size, i};
    }
    ARRAY_FOR_EACH(callee, &comparer->callees) {
        struct changed_cost *row = &comparer->rows[callee->row];
        if (!is_within_noise(&row->difference) && callee->change / row->difference.change > 0.5)
            row->mostly_in = callee->name;
    }
    sort_keyed(order.items, order.count);
    ARRAY_FOR_EACH(one, &order)
        *ARRAY_PUSH(&result->functions) = comparer->rows[one->value];
    free(order.items);
}

struct comparison compare_profiles(const struct profile *before, const struct profile *after)
{
    struct comparison result = {.profiles = {before, after},
                                .whole = difference_of_wholes(before->total, after->total)};
    struct comparer comparer = {.result = &result};
    list_candidates(&comparer, BEFORE);
    list_candidates(&comparer, AFTER);
    match_files(&comparer.candidates);
    match_functions(&comparer.candidates);
    begin_rows(&comparer);
    charge_stacks(&comparer, BEFORE);
    charge_stacks(&comparer, AFTER);
    rank(&comparer);

    free(comparer.candidates.list.items);
    string_set_free(&comparer.candidates.texts);
    free(comparer.candidate_of[BEFORE]);
    free(comparer.candidate_of[AFTER]);
    free(comparer.rows);
    number_map_free(&comparer.callee_index);
    free(comparer.callees.items);
    return result;
}

void comparison_free(struct comparison *comparison)
{
    free(comparison->functions.items);
    free(comparison->matches[BEFORE]);
    free(comparison->matches[AFTER]);
}

const struct definition *changed_definition(const struct comparison *comparison,
                                            const struct changed_cost *row,
                                            const struct profile **profile)
{
    enum side side = row->definitions[AFTER] == NO_INDEX ? BEFORE : AFTER;
    *profile = comparison->profiles[side];
    return &(*profile)->definitions.items[row->definitions[side]];
}
