/* The sort in place, with enough uses that it divides them. */
#include "inject/use_order.h"

#include "tests/unit/draw.h"
#include "tests/unit/unit.h"

/* How many uses, and how many bits of their two times vary. */
static const struct {
    size_t count;
    unsigned time_bits, since_bits;
} shapes[] = {{0, 1, 1},       {500, 3, 3},    {100000, 63, 63},
              {100000, 0, 20}, {100000, 2, 0}, {100000, 10, 40}};

static uint64_t draw_bits(uint64_t *state, unsigned bits)
{
    return draw(state) & ((UINT64_C(1) << bits) - 1);
}

START_TEST(uses_end_in_order_and_none_is_lost)
{
    uint64_t state = 1;
    struct uses uses = {0};
    size_t count = shapes[_i].count;
    for (uint32_t process = 0; process < count; process++)
        *ARRAY_PUSH(&uses.list) = (struct use){.time = draw_bits(&state, shapes[_i].time_bits),
                                               .since = draw_bits(&state, shapes[_i].since_bits),
                                               .process = process};
    uses_put_in_order(&uses, &(struct timeline){0});
    bool *is_there = memory_zeroed(count, sizeof *is_there);
    size_t faults = 0;
    ARRAY_FOR_EACH(use, &uses.list) {
        const struct use *last = use == uses.list.items ? use : use - 1;
        faults +=
            is_there[use->process] || (last->time != use->time     ? last->time > use->time
                                       : last->since != use->since ? last->since > use->since
                                                                   : last->process > use->process);
        is_there[use->process] = true;
    }
    ck_assert_uint_eq(faults, 0);
    ck_assert_uint_eq(uses.list.count, count);
    free(is_there);
    uses_free(&uses);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, uses_end_in_order_and_none_is_lost, 0, LENGTH_OF(shapes));
}
