#include "report/page/packing.h"

#include "report/definitions.h"
#include "report/own_code.h"
#include "report/page/digits.h"
#include "report/page/ticks.h"

/* As in viewer/owners.js. */
enum role {
    ROLE_OTHER,
    ROLE_OWN,
    ROLE_LABEL
};

/* Items that are written as they are first needed, while something else is. */
struct list {
    uint32_t *numbers; /* by the profile's index: the page's plus one, or 0 */
    uint32_t count;
    struct buffer text;
};

struct packer {
    const struct profile *profile;
    const uint32_t *matches;
    bool *is_own; /* by function */
    struct page_functions *shared;
    struct packed packed;
    uint32_t *string_numbers; /* as in a list */
    struct list functions;    /* by definition */
    struct list locations;    /* by location and activity */
    struct buffer rest;
};

/* Frees it too. */
static void put_list(struct buffer *out, struct list *list)
{
    put_number(out, list->count);
    buffer_bytes(out, list->text.items, list->text.count);
    free(list->text.items);
    free(list->numbers);
}

static void put_string(struct packer *packer, struct buffer *out, uint32_t string)
{
    uint32_t *number = &packer->string_numbers[string];
    if (!*number) {
        *ARRAY_PUSH(&packer->packed.strings) = string;
        *number = (uint32_t)packer->packed.strings.count;
    }
    put_number(out, *number - 1);
}

static void put_place(struct packer *packer, struct buffer *out, uint32_t index)
{
    const struct place *place = &packer->profile->places.items[index];
    put_string(packer, out, place->file);
    put_number(out, place->line);
}

static void put_function(struct packer *packer, uint32_t index)
{
    struct buffer *out = &packer->functions.text;
    uint32_t match = packer->matches ? packer->matches[index] : NO_INDEX;
    uint64_t unmatched = 0;
    uint64_t *same =
        match == NO_INDEX ? &unmatched : number_map_at(&packer->shared->by_match, match, 0);
    put_number(out, *same);
    if (*same)
        return;
    *same = ++packer->shared->count;
    const struct definition *definition = &packer->profile->definitions.items[index];
    put_string(packer, out, definition->name);
    put_string(packer, out, packer->profile->modules.items[definition->module].path);
    put_place(packer, out, definition_place(definition));
}

static uint32_t function_number(struct packer *packer, uint32_t function)
{
    uint32_t definition = packer->profile->functions.items[function].definition;
    uint32_t *number = &packer->functions.numbers[definition];
    if (!*number) {
        put_function(packer, definition);
        *number = ++packer->functions.count;
    }
    return *number - 1;
}

static uint32_t location_number(struct packer *packer, const struct node *node)
{
    struct list *list = &packer->locations;
    uint32_t *number = &list->numbers[(size_t)node->location * ACTIVITY_COUNT + node->activity];
    if (!*number) {
        const struct location *location = &packer->profile->locations.items[node->location];
        enum role role = packer->is_own[location->function]              ? ROLE_OWN
                         : is_label(packer->profile, location->function) ? ROLE_LABEL
                                                                         : ROLE_OTHER;
        put_number(&list->text, function_number(packer, location->function));
        put_number(&list->text, node->activity);
        put_number(&list->text,
                   location->tier * 8u + (location->inlined_into != NO_INDEX) * 4u + role);
        put_place(packer, &list->text, location->place);
        *number = ++list->count;
    }
    return *number - 1;
}

/* Most nodes follow their parent, and call what its location called last: that is one digit. */
static void put_nodes(struct packer *packer)
{
    const struct profile *profile = packer->profile;
    size_t count = profile->nodes.count;
    uint32_t *locations = memory_resize(NULL, count + 1, sizeof *locations);
    uint32_t *last_callees = memory_zeroed(count + 1, sizeof *last_callees);
    put_number(&packer->rest, count);
    for (size_t i = 0; i < count; i++) {
        const struct node *node = &profile->nodes.items[i];
        bool is_root = node->parent == NO_INDEX;
        locations[i] = location_number(packer, node);
        uint32_t *expected = &last_callees[is_root ? count : locations[node->parent]];
        bool differs = *expected != locations[i];
        put_number(&packer->rest, (is_root ? 0 : i - node->parent) * 2 + differs);
        if (differs)
            put_number(&packer->rest, *expected = locations[i]);
    }
    free(locations);
    free(last_callees);
}

static void put_threads(struct packer *packer)
{
    struct buffer *out = &packer->rest;
    put_number(out, packer->profile->threads.count);
    ARRAY_FOR_EACH(thread, &packer->profile->threads) {
        put_number(out, thread->pid);
        put_number(out, thread->tid);
        put_string(packer, out, thread->command);
        put_string(packer, out, thread->name);
        put_string(packer, out, thread->state);
        put_number(out, thread->is_waiting);
    }
}

static void put_stacks(struct packer *packer)
{
    struct buffer *out = &packer->rest;
    put_number(out, packer->profile->stacks.count);
    ARRAY_FOR_EACH(stack, &packer->profile->stacks) {
        put_number(out, stack->leaf);
        put_number(out, stack->thread);
        put_number(out, stack_activity(packer->profile, stack));
        put_number(out, stack->cost.samples);
        put_number(out, stack->cost.period / packer->packed.period_unit);
    }
}

static int64_t microseconds(int64_t time)
{
    return time / 1000 - (time % 1000 < 0);
}

static void put_compilations(struct packer *packer)
{
    const struct profile *profile = packer->profile;
    struct list list = {0};
    int64_t last =
        profile->compilations.count ? microseconds(profile->compilations.items->time) : 0;
    packer->packed.first_compilation = last;
    ARRAY_FOR_EACH(compilation, &profile->compilations) {
        enum tier tier = profile->functions.items[compilation->function].tier;
        put_number(&list.text, (uint64_t)(microseconds(compilation->time) - last));
        put_number(&list.text, compilation->pid);
        put_number(&list.text, function_number(packer, compilation->function));
        put_number(&list.text, tier);
        last = microseconds(compilation->time);
        list.count++;
    }
    put_list(&packer->rest, &list);
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static uint64_t find_period_unit(const struct profile *profile)
{
    uint64_t unit = 0;
    ARRAY_FOR_EACH(stack, &profile->stacks)
        unit = common_divisor(stack->cost.period, unit);
    ARRAY_FOR_EACH(sample, &profile->samples)
        unit = common_divisor(sample->period, unit);
    return max_u64(unit, 1);
}

struct packed pack_profile(struct page_run run, struct page_functions *functions)
{
    const struct profile *profile = run.profile;
    struct packer packer = {
        .profile = profile,
        .matches = run.matches,
        .is_own = list_own_functions(profile),
        .shared = functions,
        .packed.period_unit = find_period_unit(profile),
        .string_numbers = memory_zeroed(profile->strings.strings.count, sizeof(uint32_t)),
        .functions.numbers = memory_zeroed(profile->definitions.count, sizeof(uint32_t)),
        .locations.numbers =
            memory_zeroed(profile->locations.count, ACTIVITY_COUNT * sizeof(uint32_t)),
    };
    put_nodes(&packer);
    put_threads(&packer);
    put_stacks(&packer);
    packer.packed.tick_length = put_ticks(&packer.rest, profile, packer.packed.period_unit);
    put_compilations(&packer);

    struct buffer *out = &packer.packed.numbers;
    put_list(out, &packer.functions);
    put_list(out, &packer.locations);
    buffer_bytes(out, packer.rest.items, packer.rest.count);
    free(packer.rest.items);
    free(packer.string_numbers);
    free(packer.is_own);
    return packer.packed;
}
