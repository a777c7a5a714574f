/* Turns "this instruction did that to the frame" into call frame instructions. */
#include "libjitwriter/failure.h"
#include "libjitwriter/unwinding/unwind.h"

#define SLOT 8 /* the size of a saved register */
#define MAX_REGISTERS 96
#define MAX_REMEMBERED 16
#define MAX_PROLOGUE_STEPS 4

struct frame_convention {
    enum jitw_machine machine;
    uint8_t stack_pointer;
    uint8_t return_register;
    uint8_t register_count;
    uint8_t last_with_rule; /* perf's libunwind gives up on a frame with a rule for a later one */
    uint8_t instruction_alignment;
    uint8_t entry_depth; /* what a call pushes */
    uint8_t initial_size;
    uint8_t initial_instructions[5];
    struct jitwriter_unwind_step prologue[MAX_PROLOGUE_STEPS];
};

static const struct frame_convention conventions[] = {
    {.machine = JITW_EM_X86_64,
     .stack_pointer = 7,
     .return_register = 16,
     .register_count = 33,
     .last_with_rule = 16,
     .instruction_alignment = 1,
     .entry_depth = SLOT,
     .initial_size = 5,
     .initial_instructions = {JITW_CFA_DEF_CFA, 7, SLOT, JITW_CFA_OFFSET | 16, 1},
     .prologue = {{1, JITWRITER_STEP_PUSH, JITWRITER_RBP, 0},
                  {4, JITWRITER_STEP_FRAME_POINTER, JITWRITER_RBP, 0}}},
    {.machine = JITW_EM_AARCH64,
     .stack_pointer = 31,
     .return_register = 30,
     .register_count = 96,
     .last_with_rule = 95,
     .instruction_alignment = 4,
     .initial_size = 3,
     .initial_instructions = {JITW_CFA_DEF_CFA, 31, 0},
     .prologue = {{4, JITWRITER_STEP_GROW, 0, 16},
                  {4, JITWRITER_STEP_SAVE, 29, 0},
                  {4, JITWRITER_STEP_SAVE, 30, 8},
                  {8, JITWRITER_STEP_FRAME_POINTER, 29, 0}}},
    {.machine = JITW_EM_RISCV,
     .stack_pointer = 2,
     .return_register = 1,
     .register_count = 64,
     .last_with_rule = 63,
     .instruction_alignment = 2,
     .initial_size = 3,
     .initial_instructions = {JITW_CFA_DEF_CFA, 2, 0},
     .prologue = {{4, JITWRITER_STEP_GROW, 0, 16},
                  {8, JITWRITER_STEP_SAVE, 1, 8},
                  {12, JITWRITER_STEP_SAVE, 8, 0},
                  {16, JITWRITER_STEP_FRAME_POINTER, 8, 16}}},
};

/* Depths are distances below the CFA, the caller's stack pointer. */
struct frame_state {
    int64_t depth; /* of the stack pointer */
    uint32_t base; /* the register that the CFA is computed from */
    bool saved[MAX_REGISTERS];
};

struct step_encoder {
    const struct frame_convention *cpu;
    struct jitw_buffer *out;
    uint64_t code_size;
    uint64_t offset;
    struct frame_state frame;
    struct frame_state remembered[MAX_REMEMBERED];
    size_t remembered_count;
};

/* From here on, a function that returns text returns what is wrong with the step, or NULL. */
static const char *advance_to(struct step_encoder *encoder, uint64_t offset)
{
    if (offset < encoder->offset)
        return "its offset is before the end of the step before it";
    if (offset > encoder->code_size)
        return "it is past the end of the code";
    if (offset % encoder->cpu->instruction_alignment)
        return "no instruction can end at its offset";

    uint32_t distance = (uint32_t)(offset - encoder->offset) / encoder->cpu->instruction_alignment;
    encoder->offset = offset;
    if (distance > UINT16_MAX) {
        jitw_put_u8(encoder->out, JITW_CFA_ADVANCE_LOC4);
        jitw_put_u32(encoder->out, distance);
    } else if (distance > UINT8_MAX) {
        uint16_t half = (uint16_t)distance;
        jitw_put_u8(encoder->out, JITW_CFA_ADVANCE_LOC2);
        jitw_put(encoder->out, &half, sizeof half);
    } else if (distance >= 0x40) {
        jitw_put_u8(encoder->out, JITW_CFA_ADVANCE_LOC1);
        jitw_put_u8(encoder->out, distance);
    } else if (distance) {
        jitw_put_u8(encoder->out, JITW_CFA_ADVANCE_LOC | distance);
    }
    return NULL;
}

static void base_frame_on(struct step_encoder *encoder, uint32_t reg, int64_t depth)
{
    encoder->frame.base = reg;
    jitw_put_u8(encoder->out, JITW_CFA_DEF_CFA);
    jitw_put_uleb(encoder->out, reg);
    jitw_put_uleb(encoder->out, (uint64_t)depth);
}

static const char *grow_frame(struct step_encoder *encoder, int32_t amount)
{
    struct frame_state *frame = &encoder->frame;
    frame->depth += amount;
    if (frame->depth < 0)
        return "it shrinks the frame by more than the frame has grown";
    if (frame->depth > INT32_MAX)
        return "it grows the frame past 2 GiB";
    if (frame->base == encoder->cpu->stack_pointer) {
        jitw_put_u8(encoder->out, JITW_CFA_DEF_CFA_OFFSET);
        jitw_put_uleb(encoder->out, (uint64_t)frame->depth);
    }
    return NULL;
}

static const char *save_register(struct step_encoder *encoder, uint32_t reg, int32_t amount)
{
    int64_t depth = encoder->frame.depth - amount;
    if (depth % SLOT)
        return "the register's slot is not at a multiple of 8";
    if (reg > encoder->cpu->last_with_rule)
        return NULL;
    encoder->frame.saved[reg] = true;
    if (reg < 0x40 && depth >= 0) {
        jitw_put_u8(encoder->out, JITW_CFA_OFFSET | reg);
        jitw_put_uleb(encoder->out, (uint64_t)(depth / SLOT));
    } else {
        jitw_put_u8(encoder->out, JITW_CFA_OFFSET_EXTENDED_SF);
        jitw_put_uleb(encoder->out, reg);
        jitw_put_sleb(encoder->out, depth / SLOT);
    }
    return NULL;
}

static void restore_register(struct step_encoder *encoder, uint32_t reg)
{
    if (reg > encoder->cpu->last_with_rule)
        return;
    encoder->frame.saved[reg] = false;
    if (reg < 0x40) {
        jitw_put_u8(encoder->out, JITW_CFA_RESTORE | reg);
    } else {
        jitw_put_u8(encoder->out, JITW_CFA_RESTORE_EXTENDED);
        jitw_put_uleb(encoder->out, reg);
    }
    if (reg == encoder->frame.base)
        base_frame_on(encoder, encoder->cpu->stack_pointer, encoder->frame.depth);
}

static void remove_frame(struct step_encoder *encoder)
{
    encoder->frame.depth = encoder->cpu->entry_depth;
    base_frame_on(encoder, encoder->cpu->stack_pointer, encoder->frame.depth);
    for (uint32_t reg = 0; reg < encoder->cpu->register_count; reg++) {
        if (encoder->frame.saved[reg])
            restore_register(encoder, reg);
    }
}

static const char *encode_register_step(struct step_encoder *encoder,
                                        const struct jitwriter_unwind_step *step)
{
    if (step->reg >= encoder->cpu->register_count || step->reg == encoder->cpu->stack_pointer)
        return "its register is the stack pointer, or unknown on this CPU";

    const char *fault = NULL;
    switch (step->kind) {
    case JITWRITER_STEP_PUSH:
        fault = grow_frame(encoder, SLOT);
        return fault ? fault : save_register(encoder, step->reg, 0);
    case JITWRITER_STEP_SAVE:
        return save_register(encoder, step->reg, step->amount);
    case JITWRITER_STEP_FRAME_POINTER:
        if (step->reg > encoder->cpu->last_with_rule)
            return "its register cannot be a frame pointer";
        if (step->amount > encoder->frame.depth)
            return "it points the frame pointer above the frame";
        base_frame_on(encoder, step->reg, encoder->frame.depth - step->amount);
        return NULL;
    case JITWRITER_STEP_POP:
        fault = grow_frame(encoder, -SLOT);
        break;
    default:
        break;
    }
    restore_register(encoder, step->reg);
    return fault;
}

static const char *encode_step(struct step_encoder *encoder,
                               const struct jitwriter_unwind_step *step, uint64_t origin)
{
    const char *fault = advance_to(encoder, origin + step->offset);
    if (fault)
        return fault;

    switch (step->kind) {
    case JITWRITER_STEP_GROW:
        return grow_frame(encoder, step->amount);
    case JITWRITER_STEP_SAVE:
    case JITWRITER_STEP_RESTORE:
    case JITWRITER_STEP_PUSH:
    case JITWRITER_STEP_POP:
    case JITWRITER_STEP_FRAME_POINTER:
        return encode_register_step(encoder, step);
    case JITWRITER_STEP_FRAME_GONE:
        remove_frame(encoder);
        return NULL;
    case JITWRITER_STEP_REMEMBER:
        if (encoder->remembered_count == MAX_REMEMBERED)
            return "16 frames are remembered already";
        encoder->remembered[encoder->remembered_count++] = encoder->frame;
        jitw_put_u8(encoder->out, JITW_CFA_REMEMBER_STATE);
        return NULL;
    case JITWRITER_STEP_RECALL:
        if (encoder->remembered_count == 0)
            return "no frame is remembered";
        encoder->frame = encoder->remembered[--encoder->remembered_count];
        jitw_put_u8(encoder->out, JITW_CFA_RESTORE_STATE);
        return NULL;
    default:
        return "it has no kind";
    }
}

static const char *encode_prologue(struct step_encoder *encoder, uint32_t offset)
{
    const struct jitwriter_unwind_step *steps = encoder->cpu->prologue;
    const char *fault = advance_to(encoder, offset);
    for (size_t i = 0; !fault && i < MAX_PROLOGUE_STEPS && steps[i].kind; i++)
        fault = encode_step(encoder, &steps[i], offset);
    return fault;
}

int jitw_fde_from_steps(const struct jitwriter_function *function, enum jitw_machine machine,
                        struct jitw_buffer *scratch, struct jitw_fde *fde)
{
    const struct frame_convention *cpu = NULL;
    for (size_t i = 0; i < sizeof conventions / sizeof conventions[0]; i++) {
        if (conventions[i].machine == machine && sizeof(void *) == SLOT)
            cpu = &conventions[i];
    }
    if (!cpu)
        return JITW_FAIL(-ENOTSUP, "unwind_steps work on x86-64, aarch64 and riscv64 only; "
                                   "pass eh_frame on this CPU");

    struct step_encoder encoder = {.cpu = cpu, .out = scratch, .code_size = function->size};
    encoder.frame.depth = cpu->entry_depth;
    encoder.frame.base = cpu->stack_pointer;
    for (size_t i = 0; i < function->unwind_step_count; i++) {
        const struct jitwriter_unwind_step *step = &function->unwind_steps[i];
        if (step->kind > JITWRITER_STEP_RECALL)
            return JITW_FAIL(-ENOTSUP, "unwind_steps[%zu]: its kind needs a later release", i);
        const char *fault = step->kind == JITWRITER_STEP_STANDARD_PROLOGUE
                                ? encode_prologue(&encoder, step->offset)
                                : encode_step(&encoder, step, 0);
        if (fault)
            return JITW_FAIL(-EINVAL, "unwind_steps[%zu]: %s", i, fault);
    }
    *fde = (struct jitw_fde){
        .size = (uint32_t)function->size,
        .code_alignment = cpu->instruction_alignment,
        .data_alignment = -SLOT,
        .return_register = cpu->return_register,
        .initial_instructions = {cpu->initial_instructions, cpu->initial_size},
        .instructions = {scratch->bytes, scratch->size},
    };
    return jitw_buffer_status(scratch);
}
