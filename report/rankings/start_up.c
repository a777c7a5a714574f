/*
 * A function passes if nearly all of its time goes to one callee. A stack's start-up is its
 * outermost frames, as long as they pass, lie above the first of the user's functions, or are the
 * one in which a thread begins. A function is dropped if most of its time is there, or if it is
 * in the middle of a run of wrappers.
 */
#include "report/rankings/start_up.h"

#include "report/own_code.h"

#define NEARLY_ALL 0.9
#define AS_GOOD_AS_ALL 0.99

struct verdict {
    uint64_t total;          /* 0 if it is not ranked */
    uint64_t largest_callee; /* through its outermost frames */
    struct verdict *callee;  /* that one */
    uint64_t in_start_up;
    bool has_self;
    bool is_wrapped; /* a caller has the same samples */
    const struct stack *last_counted;
};

struct judge {
    const struct profile *profile;
    struct verdict *verdicts; /* by definition */
    ARRAY(uint32_t) path;     /* a stack's ranked functions, from the leaf outwards */
    bool is_cut;
};

static struct verdict *verdict_of(const struct judge *judge, uint32_t function)
{
    return &judge->verdicts[judge->profile->functions.items[function].definition];
}

static bool passes(const struct verdict *verdict)
{
    return (double)verdict->largest_callee >= NEARLY_ALL * (double)verdict->total;
}

static bool is_wrapper(const struct verdict *verdict)
{
    return verdict->callee &&
           (double)verdict->largest_callee >=
               AS_GOOD_AS_ALL * (double)max_u64(verdict->total, verdict->callee->total);
}

static void read_path(struct judge *judge, const struct stack *stack)
{
    const struct profile *profile = judge->profile;
    judge->path.count = 0;
    judge->is_cut = false;
    for (uint32_t node = stack->leaf; node != NO_INDEX; node = profile->nodes.items[node].parent) {
        uint32_t function = node_location(profile, node)->function;
        judge->is_cut |= function_module(profile, function)->kind == CODE_UNKNOWN;
        if (!verdict_of(judge, function)->total)
            continue;
        function = function_group(profile, function, BY_DEFINITION);
        if (!judge->path.count || *ARRAY_LAST(&judge->path) != function)
            *ARRAY_PUSH(&judge->path) = function;
    }
}

static bool is_first_visit(struct verdict *verdict, const struct stack *stack)
{
    bool is_first = verdict->last_counted != stack;
    verdict->last_counted = stack;
    return is_first;
}

static void find_largest_callees(struct judge *judge)
{
    struct number_map calls = {0};
    ARRAY_FOR_EACH(stack, &judge->profile->stacks) {
        read_path(judge, stack);
        for (size_t i = judge->path.count; i-- > 1;) {
            struct verdict *caller = verdict_of(judge, judge->path.items[i]);
            if (!is_first_visit(caller, stack))
                continue;
            uint64_t *call = number_map_at(&calls, judge->path.items[i], judge->path.items[i - 1]);
            *call = saturating_add(*call, stack->cost.period);
            if (*call > caller->largest_callee) {
                caller->largest_callee = *call;
                caller->callee = verdict_of(judge, judge->path.items[i - 1]);
            }
        }
    }
    number_map_free(&calls);
    for (size_t i = 0; i < judge->profile->definitions.count; i++) {
        judge->verdicts[i].last_counted = NULL;
        if (is_wrapper(&judge->verdicts[i]))
            judge->verdicts[i].callee->is_wrapped = true;
    }
}

static void count_start_up(struct judge *judge, const struct stack *stack, const bool *is_own)
{
    read_path(judge, stack);
    size_t above_own = judge->path.count;
    while (above_own && !is_own[judge->path.items[above_own - 1]])
        above_own--;
    for (size_t i = judge->path.count; i--;) {
        struct verdict *verdict = verdict_of(judge, judge->path.items[i]);
        bool begins_thread = i + 1 == judge->path.count && !judge->is_cut && !verdict->has_self &&
                             !is_own[judge->path.items[i]];
        bool is_above_own = above_own && i >= above_own;
        if (!begins_thread && !is_above_own && !passes(verdict))
            return;
        if (is_first_visit(verdict, stack))
            verdict->in_start_up = saturating_add(verdict->in_start_up, stack->cost.period);
    }
}

void drop_start_up(const struct profile *profile, struct ranking *ranking)
{
    struct judge judge = {
        profile, .verdicts = memory_zeroed(profile->definitions.count + 1, sizeof(struct verdict))};
    ARRAY_FOR_EACH(row, &ranking->rows)
        if (function_module(profile, row->function)->kind != CODE_UNKNOWN)
            *verdict_of(&judge, row->function) =
                (struct verdict){.total = row->total.period,
                                 .has_self = (double)row->self.period >
                                             (1 - AS_GOOD_AS_ALL) * (double)row->total.period};
    find_largest_callees(&judge);
    bool *is_own = list_own_functions(profile);
    ARRAY_FOR_EACH(stack, &profile->stacks)
        count_start_up(&judge, stack, is_own);
    size_t kept = 0;
    ARRAY_FOR_EACH(row, &ranking->rows) {
        const struct verdict *verdict = verdict_of(&judge, row->function);
        bool is_start_up = verdict->in_start_up > verdict->total / 2;
        if (!is_start_up && !(verdict->is_wrapped && is_wrapper(verdict)))
            ranking->rows.items[kept++] = *row;
    }
    ranking->rows.count = kept;
    free(is_own);
    free(judge.verdicts);
    free(judge.path.items);
}
