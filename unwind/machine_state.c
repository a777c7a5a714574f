#include "unwind/machine_state.h"

#include <dwarf.h>

#include "base/number.h"

#define BRANCH_SIZE 3

struct evaluation {
    const struct machine_state *state;
    uint64_t frame_address;
    uint64_t values[MACHINE_MAX_OPERATIONS];
    size_t count;
    bool failed;
};

/* Values are as wide as the CPU's addresses. */
static uint64_t as_unsigned(const struct evaluation *run, uint64_t value)
{
    return run->state->cpu->word_size == sizeof value ? value : (uint32_t)value;
}

static int64_t as_signed(const struct evaluation *run, uint64_t value)
{
    return run->state->cpu->word_size == sizeof value ? (int64_t)value : (int32_t)value;
}

static void push(struct evaluation *run, uint64_t value)
{
    if (run->count == MACHINE_MAX_OPERATIONS)
        run->failed = true;
    else
        run->values[run->count++] = as_unsigned(run, value);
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

/* Moves the top value under the `depth` values below it. */
static void sink_top(struct evaluation *run, size_t depth)
{
    run->failed |= depth >= run->count;
    for (size_t i = run->count - 1; !run->failed && depth; depth--, i--) {
        uint64_t value = run->values[i];
        run->values[i] = run->values[i - 1];
        run->values[i - 1] = value;
    }
}

static void push_loaded(struct evaluation *run, uint64_t address, uint64_t size)
{
    struct cursor stack = run->state->stack;
    cursor_take(&stack, address - run->state->stack_address);
    const uint8_t *bytes = cursor_take(&stack, size);
    run->failed |= stack.overrun || size > run->state->cpu->word_size;
    bool is_big_endian = HOST_IS_BIG_ENDIAN != stack.swap;
    uint64_t value = 0;
    for (size_t i = 0; !run->failed && i < size; i++)
        value = value << 8 | bytes[is_big_endian ? i : size - 1 - i];
    push(run, value);
}

static uint64_t combine(struct evaluation *run, uint8_t operation, uint64_t a, uint64_t b)
{
    int64_t signed_a = as_signed(run, a);
    int64_t signed_b = as_signed(run, b);
    switch (operation) {
    case DW_OP_plus:
        return a + b;
    case DW_OP_minus:
        return a - b;
    case DW_OP_mul:
        return a * b;
    case DW_OP_div:
        run->failed |= !b;
        return !b || signed_b == -1 ? -a : (uint64_t)(signed_a / signed_b);
    case DW_OP_mod:
        run->failed |= !b;
        return b ? a % b : 0;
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
    case DW_OP_shra:
        return (uint64_t)(signed_a >> min_u64(b, 63));
    case DW_OP_eq:
        return a == b;
    case DW_OP_ne:
        return a != b;
    case DW_OP_lt:
        return signed_a < signed_b;
    case DW_OP_le:
        return signed_a <= signed_b;
    case DW_OP_gt:
        return signed_a > signed_b;
    case DW_OP_ge:
        return signed_a >= signed_b;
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
    } else if (atom == DW_OP_deref || atom == DW_OP_deref_size) {
        push_loaded(run, pop(run),
                    atom == DW_OP_deref ? run->state->cpu->word_size : operation->number);
    } else if (atom == DW_OP_swap || atom == DW_OP_rot) {
        sink_top(run, atom == DW_OP_swap ? 1 : 2);
    } else if (atom == DW_OP_not) {
        push(run, ~pop(run));
    } else if (atom == DW_OP_neg || atom == DW_OP_abs) {
        value = pop(run);
        push(run, atom == DW_OP_neg || as_signed(run, value) < 0 ? -value : value);
    } else if (atom == DW_OP_dup || atom == DW_OP_over || atom == DW_OP_pick) {
        push_copy(run, atom == DW_OP_pick ? operation->number : atom == DW_OP_over);
    } else if (atom == DW_OP_drop) {
        pop(run);
    } else if (atom != DW_OP_nop) {
        value = pop(run);
        push(run, combine(run, atom, pop(run), value));
    }
}

static bool is_branch(const Dwarf_Op *operation)
{
    return operation->atom == DW_OP_skip || operation->atom == DW_OP_bra;
}

bool machine_can_evaluate(const Dwarf_Op *operations, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_branch(&operations[i]) && (int16_t)operations[i].number < 0)
            return false;
    return count <= MACHINE_MAX_OPERATIONS;
}

/* The operation that a branch leads to, or `count` for the end. */
static size_t branch_target(const Dwarf_Op *operations, size_t count, const Dwarf_Op *branch)
{
    uint64_t offset = branch->offset + BRANCH_SIZE + (uint64_t)(int16_t)branch->number;
    size_t index = 0;
    while (index < count && operations[index].offset != offset)
        index++;
    return index;
}

bool machine_evaluate(const struct machine_state *state, const Dwarf_Op *operations, size_t count,
                      uint64_t frame_address, uint64_t *value)
{
    struct evaluation run;
    run.state = state;
    run.frame_address = frame_address;
    run.count = 0;
    run.failed = false;
    for (size_t next = 0; next < count && !run.failed;) {
        const Dwarf_Op *operation = &operations[next++];
        if (!is_branch(operation))
            perform(&run, operation);
        else if (operation->atom == DW_OP_skip || pop(&run))
            next = branch_target(operations, count, operation);
    }
    *value = pop(&run);
    return !run.failed;
}
