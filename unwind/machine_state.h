/* What is known of a thread at one frame of a copied stack, and DWARF expressions over that. */
#ifndef UNWIND_MACHINE_STATE_H
#define UNWIND_MACHINE_STATE_H

#include <elfutils/libdw.h>

#include "base/cursor.h"
#include "unwind/cpus.h"

#define MACHINE_MAX_OPERATIONS 32u /* in an expression; each adds at most one value */

struct machine_state {
    const struct cpu *cpu;
    uint64_t registers[CPU_MAX_REGISTERS];
    uint64_t known; /* a bit for each register */
    struct cursor stack;
    uint64_t stack_address;
};

static inline bool machine_get(const struct machine_state *state, uint64_t number, uint64_t *value)
{
    if (number >= CPU_MAX_REGISTERS || !(state->known >> number & 1))
        return false;
    *value = state->registers[number];
    return true;
}

static inline void machine_set(struct machine_state *state, unsigned number, uint64_t value)
{
    state->registers[number] = state->cpu->word_size == sizeof value ? value : (uint32_t)value;
    state->known |= UINT64_C(1) << number;
}

static inline void machine_forget(struct machine_state *state, unsigned number)
{
    state->known &= ~(UINT64_C(1) << number);
}

/* Reads a word. False outside the copy of the stack. */
static inline bool machine_load(const struct machine_state *state, uint64_t address,
                                uint64_t *value)
{
    struct cursor stack = state->stack;
    cursor_take(&stack, address - state->stack_address);
    *value = state->cpu->word_size == sizeof *value ? cursor_u64(&stack) : cursor_u32(&stack);
    return !stack.overrun;
}

/* False for an expression that is too long, or that branches back and so might never end. */
bool machine_can_evaluate(const Dwarf_Op *operations, size_t count);
/* The value of one that passed that test. False if it needs anything that is not known. */
bool machine_evaluate(const struct machine_state *state, const Dwarf_Op *operations, size_t count,
                      uint64_t frame_address, uint64_t *value);

#endif
