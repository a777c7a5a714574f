#include "report/stack_queue.h"

struct step {
    uint32_t location;
    uint32_t node;
};

typedef ARRAY(struct step) path;

/* Most of a stack is that of the sample before, which is in `last`, and needs no search. */
static uint32_t find_leaf(struct profile *profile, path *last, const struct queued_stack *stack,
                          const uint32_t *end)
{
    if (!last->count || last->items->location != stack->root) {
        last->count = 0;
        *ARRAY_PUSH(last) =
            (struct step){stack->root, profile_node(profile, NO_INDEX, stack->root)};
    }
    size_t shared = 1;
    for (;
         shared < last->count && shared <= stack->depth && last->items[shared].location == end[-1];
         end--)
        shared++;
    uint32_t node = last->items[shared - 1].node;
    for (last->count = shared; last->count <= stack->depth;) {
        node = profile_node(profile, node, *--end);
        *ARRAY_PUSH(last) = (struct step){*end, node};
    }
    return node;
}

void stack_queue_drain(struct stack_queue *queue, struct profile *profile, bool keeps_samples)
{
    path last = {0};
    ARRAY_RESERVE(&queue->locations, 1);
    const uint32_t *end = queue->locations.items;
    ARRAY_FOR_EACH(queued, &queue->stacks) {
        end += queued->depth;
        uint32_t leaf = find_leaf(profile, &last, queued, end);
        if (!queued->depth)
            continue;
        uint32_t stack = profile_add_cost(profile, leaf, queued->thread, queued->cost);
        if (keeps_samples)
            *ARRAY_PUSH(&profile->samples) = (struct timed_sample){
                queued->time, queued->cost.period, (uint32_t)queued->cost.samples, stack};
    }
    queue->stacks.count = queue->locations.count = 0;
    free(last.items);
}

void stack_queue_free(struct stack_queue *queue)
{
    free(queue->stacks.items);
    free(queue->locations.items);
}
