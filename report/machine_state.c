#include "report/machine_state.h"

#include <dwarf.h>

struct evaluation {
    const struct machine_state *state;
    uint64_t frame_address;
    uint64_t values[MACHINE_MAX_OPERATIONS];
    size_t count;
    bool failed;
};

static void push(struct evaluation *run, uint64_t value)
{
    if (run->count == MACHINE_MAX_OPERATIONS)
        run->failed = true;
    else
        run->values[run->count++] = value;
}

static uint64_t pop(struct evaluation *run)
{
    run->failed |= !run->count;
    return run->count ? run->values[--run->count] : 0;
}

static void push_register(struct evaluation *run, uint64_t number, uint64_t offset)
{
    uint64_t value = 0;
    run->failed |= !machine_get(run->state, number, &value);
    push(run, value + offset);
}

static void push_copy(struct evaluation *run, uint64_t depth)
{
    if (depth < run->count)
        push(run, run->values[run->count - 1 - depth]);
    else
        run->failed = true;
}

static uint64_t combine(struct evaluation *run, uint8_t operation, uint64_t a, uint64_t b)
{
    switch (operation) {
    case DW_OP_plus:
        return a + b;
    case DW_OP_minus:
        return a - b;
    case DW_OP_mul:
        return a * b;
    case DW_OP_and:
        return a & b;
    case DW_OP_or:
        return a | b;
    case DW_OP_xor:
        return a ^ b;
    case DW_OP_shl:
        return b < 64 ? a << b : 0;
    case DW_OP_shr:
        return b < 64 ? a >> b : 0;
    case DW_OP_eq:
        return a == b;
    case DW_OP_ne:
        return a != b;
    case DW_OP_lt:
        return (int64_t)a < (int64_t)b;
    case DW_OP_le:
        return (int64_t)a <= (int64_t)b;
    case DW_OP_gt:
        return (int64_t)a > (int64_t)b;
    case DW_OP_ge:
        return (int64_t)a >= (int64_t)b;
    default:
        run->failed = true;
        return 0;
    }
}

static void perform(struct evaluation *run, const Dwarf_Op *operation)
{
    uint8_t atom = operation->atom;
    uint64_t value = 0;
    if (atom == DW_OP_call_frame_cfa) {
        push(run, run->frame_address);
    } else if (atom == DW_OP_plus_uconst) {
        push(run, pop(run) + operation->number);
    } else if (atom == DW_OP_bregx) {
        push_register(run, operation->number, operation->number2);
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
        push_register(run, atom - DW_OP_breg0, operation->number);
    } else if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
        push(run, atom - DW_OP_lit0);
    } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
        push(run, operation->number);
    } else if (atom == DW_OP_deref) {
        run->failed |= !machine_load(run->state, pop(run), &value);
        push(run, value);
    } else if (atom == DW_OP_dup || atom == DW_OP_over || atom == DW_OP_pick) {
        push_copy(run, atom == DW_OP_pick ? operation->number : atom == DW_OP_over);
    } else if (atom == DW_OP_drop) {
        pop(run);
    } else if (atom != DW_OP_nop) {
        value = pop(run);
        push(run, combine(run, atom, pop(run), value));
    }
}

bool machine_evaluate(const struct machine_state *state, const Dwarf_Op *operations, size_t count,
                      uint64_t frame_address, uint64_t *value)
{
    struct evaluation run;
    run.state = state;
    run.frame_address = frame_address;
    run.count = 0;
    run.failed = false;
    for (size_t i = 0; i < count && !run.failed; i++)
        perform(&run, &operations[i]);
    *value = pop(&run);
    return !run.failed;
}
