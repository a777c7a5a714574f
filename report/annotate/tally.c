#include "report/annotate/tally.h"

struct counting {
    const struct profile *profile;
    struct tally tally;
    struct number_map lines, gaps, codes, offsets; /* each gives an index plus one */
};

/* Where the walk up a stack has come to. */
struct step {
    const struct stack *stack;
    const struct location *location;
    const struct location *below;  /* NULL at the leaf */
    const struct location *callee; /* the machine's frame below this one, or NULL */
    uint32_t innermost;            /* the location in this frame of the machine's */
};

/* The row of `rows` that has this key. It is `fresh` at first. */
#define ROW_AT(rows, index, first, second, fresh)                                                  \
    (*number_map_at(index, first, second)                                                          \
         ? &(rows)->items[*number_map_at(index, first, second) - 1]                                \
         : (*ARRAY_PUSH(rows) = (fresh), *number_map_at(index, first, second) = (rows)->count,     \
            ARRAY_LAST(rows)))

static void count(struct weight *weight, const struct stack *stack, bool is_self)
{
    if (weight->counted == stack)
        return;
    weight->counted = stack;
    cost_add(&weight->total, stack->cost);
    if (is_self)
        cost_add(&weight->self, stack->cost);
}

static void count_line(struct counting *counting, const struct step *step)
{
    const struct profile *profile = counting->profile;
    const struct place *place = &profile->places.items[step->location->place];
    struct weight *weight;
    if (place->line) {
        struct line_tally fresh = {.file = place->file, .line = place->line};
        weight = &ROW_AT(&counting->tally.lines, &counting->lines, fresh.file, fresh.line, fresh)
                      ->weight;
    } else {
        struct gap_tally fresh = {.tier = step->location->tier, .inlined = NO_INDEX};
        if (step->below && step->below->inlined_into != NO_INDEX)
            fresh.inlined = function_group(profile, step->below->function, BY_DEFINITION);
        weight = &ROW_AT(&counting->tally.gaps, &counting->gaps, fresh.tier, fresh.inlined, fresh)
                      ->weight;
    }
    count(weight, step->stack, !step->below);
}

static void count_code(struct counting *counting, const struct step *step)
{
    const struct location *location = step->location;
    struct code_tally fresh_code = {.code = location->code, .tier = location->tier};
    struct code_tally *code =
        ROW_AT(&counting->tally.codes, &counting->codes, location->code, 0, fresh_code);
    code->is_own |= location->inlined_into == NO_INDEX;
    count(&code->weight, step->stack, !step->callee);

    struct offset_tally fresh = {location->code, location->offset, step->innermost,
                                 .callee = NO_INDEX};
    struct offset_tally *offset =
        ROW_AT(&counting->tally.offsets, &counting->offsets, fresh.code, fresh.offset, fresh);
    count(&offset->weight, step->stack, !step->callee);
    if (step->callee && step->stack->cost.period > offset->callee_period) {
        offset->callee = step->callee->function;
        offset->callee_period = step->stack->cost.period;
    }
}

static void count_stack(struct counting *counting, const struct stack *stack, const bool *is_wanted)
{
    const struct profile *profile = counting->profile;
    struct step step = {.stack = stack};
    for (uint32_t node = stack->leaf; node != NO_INDEX; node = profile->nodes.items[node].parent) {
        step.below = step.location;
        step.location = node_location(profile, node);
        if (!step.below || step.below->inlined_into == NO_INDEX) {
            step.callee = step.below;
            step.innermost = profile->nodes.items[node].location;
        }
        if (!is_wanted[profile->functions.items[step.location->function].definition])
            continue;
        count(&counting->tally.whole, stack, !step.below);
        count_line(counting, &step);
        if (step.location->code != NO_INDEX)
            count_code(counting, &step);
    }
}

static int by_file_and_line(const void *left, const void *right)
{
    const struct line_tally *a = left, *b = right;
    return a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->line, b->line);
}

static int costliest_gap_first(const void *left, const void *right)
{
    const struct gap_tally *a = left, *b = right;
    int order = COMPARE(b->weight.total.period, a->weight.total.period);
    return order                ? order
           : a->tier != b->tier ? COMPARE(a->tier, b->tier)
                                : COMPARE(a->inlined, b->inlined);
}

static int costliest_code_first(const void *left, const void *right)
{
    const struct code_tally *a = left, *b = right;
    int order = COMPARE(b->weight.total.period, a->weight.total.period);
    return order ? order : COMPARE(a->code, b->code);
}

static int by_code_and_offset(const void *left, const void *right)
{
    const struct offset_tally *a = left, *b = right;
    return a->code != b->code ? COMPARE(a->code, b->code) : COMPARE(a->offset, b->offset);
}

struct tally tally_function(const struct profile *profile, const struct candidates *candidates)
{
    struct counting counting = {profile, .tally.definition = candidates->list.items->definition};
    bool *is_wanted = memory_zeroed(profile->definitions.count, sizeof(bool));
    ARRAY_FOR_EACH(candidate, &candidates->list)
        is_wanted[candidate->definition] = true;
    ARRAY_FOR_EACH(stack, &profile->stacks)
        count_stack(&counting, stack, is_wanted);
    free(is_wanted);
    ARRAY_SORT(&counting.tally.lines, by_file_and_line);
    ARRAY_SORT(&counting.tally.gaps, costliest_gap_first);
    ARRAY_SORT(&counting.tally.codes, costliest_code_first);
    ARRAY_SORT(&counting.tally.offsets, by_code_and_offset);
    number_map_free(&counting.lines);
    number_map_free(&counting.gaps);
    number_map_free(&counting.codes);
    number_map_free(&counting.offsets);
    return counting.tally;
}

void tally_free(struct tally *tally)
{
    free(tally->lines.items);
    free(tally->gaps.items);
    free(tally->codes.items);
    free(tally->offsets.items);
}
