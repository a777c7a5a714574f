#include "jitdump/v8_loops.h"

#include "base/number_map.h"

/* Longer loops are not followed, which keeps the work linear. */
#define MOST_ENTRIES_IN_LOOP 512u

static void add_loop_ending_at(const struct v8_code *code, size_t last, v8_loops *loops)
{
    uint64_t offset = v8_code_offset(code, last);
    uint64_t end = v8_code_offset(code, last + 1);
    if (offset >= end || end > code->machine.size)
        return;
    uint32_t start = v8_loop_start(&code->machine, (uint32_t)offset, (uint32_t)end);
    if (!start)
        return;
    size_t first = last;
    for (; first && v8_code_offset(code, first - 1) >= start; first--)
        if (last - first == MOST_ENTRIES_IN_LOOP || code->owners[first - 1].function == code->outer)
            return;
    *ARRAY_PUSH(loops) = (struct v8_loop){first, last, code->owners[last].function};
}

/*
 * If two loops in a row compute the same thing, Turbofan does the second's first round in the first
 * loop, under either's position. So a function that has a loop, but none here, is not called here.
 */
static void reclaim_shared_code(struct v8_code *code, const v8_loops *loops)
{
    struct number_map last_loop = {0}; /* by function: where its latest loop ends, plus one */
    ARRAY_FOR_EACH(loop, loops)
        number_map_at(&last_loop, (uintptr_t)loop->function, 0);
    ARRAY_FOR_EACH(loop, loops) {
        *number_map_at(&last_loop, (uintptr_t)loop->function, 0) = loop->last + 1;
        for (size_t i = (size_t)loop->first; i < loop->last; i++) {
            const uint64_t *end =
                number_map_find(&last_loop, (uintptr_t)code->owners[i].function, 0);
            if (end && *end <= loop->first) {
                code->owners[i] = code->owners[loop->last];
                code->entries->items[i].line = 0;
            }
        }
    }
    number_map_free(&last_loop);
}

void v8_find_loops(struct v8_code *code, v8_loops *loops)
{
    for (size_t i = 0; code->tier == V8_TURBOFAN && i + 1 < code->entries->count; i++)
        if (v8_code_inlined_at(code, i))
            add_loop_ending_at(code, i, loops);
    if (loops->count < 2)
        return;
    reclaim_shared_code(code, loops);
    for (size_t i = 0, j = loops->count - 1; i < j; i++, j--) {
        struct v8_loop early = loops->items[i];
        loops->items[i] = loops->items[j];
        loops->items[j] = early;
    }
    ARRAY_SORT_BY(loops, first);
}
