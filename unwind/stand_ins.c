#include "unwind/stand_ins.h"

#include <elf.h>

#define SENDER_BELOW_FRAME_POINTER 8u
#define METHOD_BELOW_FRAME_POINTER 24u
#define BYTECODE_BELOW_FRAME_POINTER 32u
#define V8_POINTER_TAG 1u

/* The agent gives unwinding data to the other parts, where the frame is not there or not yet. */
bool runs_in_interpreter_frame(const struct dump *dump, const struct dump_load *load)
{
    return dump->header.elf_machine == EM_X86_64 && !load->unwind_offset &&
           strcmp(dump_load_name(dump, load), JITDUMP_INTERPRETER) == 0;
}

bool is_v8_interpreter(const struct dump *dump, const struct dump_load *load)
{
    return dump->header.elf_machine == EM_X86_64 && !dump_is_from_v8(dump) &&
           strcmp(dump_load_name(dump, load), JITDUMP_V8_INTERPRETER) == 0;
}

static bool read_stand_in(const struct machine_state *state, unsigned depth, unsigned tag,
                          uint64_t *address)
{
    uint64_t frame, method;
    if (!machine_get(state, state->cpu->frame_pointer, &frame) ||
        frame < state->registers[state->cpu->stack_pointer] + depth ||
        !machine_load(state, frame - depth, &method) || method >= JITDUMP_STAND_IN_BASE ||
        method % sizeof method != tag)
        return false;
    *address = JITDUMP_STAND_IN_BASE + method - tag + JITDUMP_STAND_IN_SIZE - 1;
    return true;
}

bool stand_in_address(const struct machine_state *state, uint64_t *address)
{
    return read_stand_in(state, METHOD_BELOW_FRAME_POINTER, 0, address);
}

bool v8_stand_in_address(const struct machine_state *state, uint64_t *address)
{
    return read_stand_in(state, BYTECODE_BELOW_FRAME_POINTER, V8_POINTER_TAG, address);
}

enum unwind_outcome leave_interpreter_frame(struct machine_state *state)
{
    const struct cpu *cpu = state->cpu;
    uint64_t frame, sender;
    bool has_sender = machine_get(state, cpu->frame_pointer, &frame) &&
                      machine_load(state, frame - SENDER_BELOW_FRAME_POINTER, &sender);
    enum unwind_outcome step = unwind_step(state, NULL);
    if (step == STEP_TAKEN && has_sender && sender > state->registers[cpu->stack_pointer] &&
        sender - state->stack_address <= state->stack.left)
        machine_set(state, cpu->stack_pointer, sender);
    return step;
}
