#include "report/compare/comparison.h"

#include "base/sort.h"
#include "report/own_code.h"
#include "report/unsampled_row.h"

/* Work that is worth this many samples gets none in fewer than one run in a hundred. */
#define FEWEST_SURE_SAMPLES 5u

/* The part of a row's change that lies in one function under it. */
struct callee {
    uint32_t row;
    uint32_t own_row;
    double change;
};

struct comparer {
    struct comparison *result;
    struct candidates candidates;
    uint32_t *candidate_of[SIDE_COUNT]; /* by definition */
    struct changed_cost *rows;          /* by match, and then by activity */
    size_t row_count;
    double *pause_variances;        /* by row */
    struct number_map callee_index; /* by `row` and `own_row` */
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
        .variant = string_set_add(texts, profile_text(profile, definition->variant)),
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
        uint64_t *known =
            number_map_at(&index, (uint64_t)one.path << 32 | one.name,
                          (uint64_t)one.line << 32 | (one.line ? one.column : one.variant));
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

static uint32_t row_of_activity(const struct comparer *comparer, enum activity activity)
{
    return (uint32_t)comparer->candidates.list.count + activity;
}

/* The runtime's own work is spread over too many functions for a change to show in any. */
static void begin_chore(struct comparer *comparer, enum activity activity, enum category category)
{
    struct changed_cost *row = &comparer->rows[row_of_activity(comparer, activity)];
    row->name = activity_names[activity];
    row->category = category;
    row->is_chore = true;
}

static void begin_rows(struct comparer *comparer)
{
    struct comparison *result = comparer->result;
    size_t count = comparer->row_count = comparer->candidates.list.count + ACTIVITY_COUNT;
    comparer->rows = memory_resize(NULL, count, sizeof *comparer->rows);
    comparer->pause_variances = memory_zeroed(count, sizeof *comparer->pause_variances);
    for (size_t i = 0; i < count; i++)
        comparer->rows[i] = (struct changed_cost){.definitions = {NO_INDEX, NO_INDEX}};
    begin_chore(comparer, ACTIVITY_COLLECTING, CATEGORY_COLLECTOR);
    begin_chore(comparer, ACTIVITY_COMPILING, CATEGORY_COMPILER);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct profile *profile = result->profiles[side];
        result->matches[side] = memory_zeroed(profile->definitions.count, sizeof(uint32_t));
        for (uint32_t i = 0; i < profile->definitions.count; i++) {
            const struct candidate *one = candidate_for(comparer, side, i);
            struct changed_cost *row = &comparer->rows[one->match];
            result->matches[side][i] = one->match;
            row->name = profile_text(profile, profile->definitions.items[i].name);
            row->category = profile->definitions.items[i].category;
            row->definitions[side] = i;
            row->is_pooled = one->is_pooled;
        }
    }
}

/* By node: the nearest of the user's own functions, or NO_INDEX. Free the result. */
static uint32_t *find_owners(const struct profile *profile)
{
    bool *is_own = list_own_functions(profile);
    uint32_t *owners = memory_zeroed(profile->nodes.count, sizeof *owners);
    for (uint32_t node = 0; node < profile->nodes.count; node++) {
        uint32_t parent = profile->nodes.items[node].parent;
        uint32_t definition = definition_at(profile, node);
        if (parent == NO_INDEX)
            owners[node] = NO_INDEX;
        else if (is_own[node_location(profile, node)->function])
            owners[node] = definition;
        else
            owners[node] = owners[parent];
    }
    free(is_own);
    return owners;
}

static void charge_callee(struct comparer *comparer, struct callee callee)
{
    uint64_t *known = number_map_at(&comparer->callee_index, callee.row, callee.own_row);
    if (*known) {
        comparer->callees.items[*known - 1].change += callee.change;
    } else {
        *ARRAY_PUSH(&comparer->callees) = callee;
        *known = comparer->callees.count;
    }
}

/* Returns the row of the function that a chore held up, or else NO_INDEX. */
static uint32_t charge_stack(struct comparer *comparer, enum side side, const struct stack *stack,
                             uint32_t owner)
{
    const struct profile *profile = comparer->result->profiles[side];
    const uint32_t *matches = comparer->result->matches[side];
    uint32_t leaf_row = row_of_activity(comparer, stack_activity(profile, stack));
    if (!comparer->rows[leaf_row].is_chore)
        leaf_row = matches[definition_at(profile, stack->leaf)];
    uint32_t row = owner == NO_INDEX ? leaf_row : matches[owner];
    cost_add(&comparer->rows[row].difference.costs[side], stack->cost);
    if (row == leaf_row)
        return NO_INDEX;
    double change = (side == AFTER ? 1 : -1) * (double)stack->cost.period;
    charge_callee(comparer, (struct callee){row, leaf_row, change});
    return comparer->rows[leaf_row].is_chore ? row : NO_INDEX;
}

/*
 * A pause falls, whole, on whichever function happens to run. So it counts as one large sample:
 * the square of its length is its variance, of which the usual noise has each sample's square.
 */
static void weigh_pauses(struct comparer *comparer, const struct profile *profile,
                         const uint32_t *paused_rows)
{
    struct pause {
        uint32_t row;
        double length;
    } *by_thread = memory_zeroed(profile->threads.count, sizeof *by_thread);
    ARRAY_FOR_EACH(sample, &profile->samples) {
        struct pause *pause = &by_thread[profile->stacks.items[sample->stack].thread];
        uint32_t row = paused_rows[sample->stack];
        if (row != pause->row)
            *pause = (struct pause){row, 0};
        if (row != NO_INDEX)
            comparer->pause_variances[row] += 2 * pause->length * (double)sample->period;
        pause->length += (double)sample->period;
    }
    free(by_thread);
}

static void charge_stacks(struct comparer *comparer, enum side side)
{
    const struct profile *profile = comparer->result->profiles[side];
    uint32_t *owners = find_owners(profile);
    uint32_t *paused_rows = memory_zeroed(profile->stacks.count, sizeof *paused_rows);
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack *stack = &profile->stacks.items[i];
        paused_rows[i] = charge_stack(comparer, side, stack, owners[stack->leaf]);
    }
    weigh_pauses(comparer, profile, paused_rows);
    free(paused_rows);
    free(owners);
}

static void rank(struct comparer *comparer)
{
    struct comparison *result = comparer->result;
    ARRAY(struct keyed) order = {0};
    for (size_t i = 0; i < comparer->row_count; i++) {
        struct difference *difference = &comparer->rows[i].difference;
        const struct cost *costs = difference->costs;
        *difference = difference_of_parts(costs, &result->whole, comparer->pause_variances[i]);
        uint64_t size = max_u64(costs[BEFORE].period, costs[AFTER].period) -
                        min_u64(costs[BEFORE].period, costs[AFTER].period);
        if (costs[BEFORE].samples || costs[AFTER].samples)
            *ARRAY_PUSH(&order) = (struct keyed){UINT64_MAX - size, i};
    }
    ARRAY_FOR_EACH(callee, &comparer->callees) {
        struct changed_cost *row = &comparer->rows[callee->row];
        if (!is_within_noise(&row->difference) && callee->change / row->difference.change > 0.5)
            row->mostly_in = comparer->rows[callee->own_row].name;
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
    free(comparer.pause_variances);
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
