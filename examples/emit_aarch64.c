/* The accumulator is x0. */
#include "emit.h"

#ifdef __aarch64__

enum {
    X0 = 0,
    X1 = 1,
    X16 = 16,
    LINK_REGISTER = 30
};

/* The return address is kept after the last slot. The size is a multiple of 16. */
enum {
    LINK_SLOT = FRAME_SLOTS,
    FRAME_SIZE = FRAME_SLOTS * SLOT_SIZE + 16
};

static void instruction(struct assembly *out, uint32_t bits)
{
    append(out, bits, sizeof bits);
}

static void load(struct assembly *out, uint32_t reg, uint32_t slot)
{
    instruction(out, 0xf94003e0 | slot << 10 | reg); /* ldr reg, [slot] */
}

static void store(struct assembly *out, uint32_t reg, uint32_t slot)
{
    instruction(out, 0xf90003e0 | slot << 10 | reg); /* str reg, [slot] */
}

static void set(struct assembly *out, uint32_t reg, uint64_t value)
{
    instruction(out, 0xd2800000 | (uint32_t)(value & 0xffff) << 5 | reg); /* movz */
    for (uint32_t part = 1; (value >>= 16) != 0; part++)
        instruction(out,
                    0xf2800000 | part << 21 | (uint32_t)(value & 0xffff) << 5 | reg); /* movk */
}

void emit_prologue(struct assembly *out)
{
    instruction(out, 0xd10003ff | FRAME_SIZE << 10); /* sub sp, sp, FRAME_SIZE */
    note_step(out, JITWRITER_STEP_GROW, 0, FRAME_SIZE);
    store(out, LINK_REGISTER, LINK_SLOT);
    note_step(out, JITWRITER_STEP_SAVE, LINK_REGISTER, LINK_SLOT * SLOT_SIZE);
}

void emit_epilogue(struct assembly *out)
{
    load(out, LINK_REGISTER, LINK_SLOT);
    instruction(out, 0x910003ff | FRAME_SIZE << 10); /* add sp, sp, FRAME_SIZE */
    note_step(out, JITWRITER_STEP_FRAME_GONE, 0, 0);
    instruction(out, 0xd65f03c0); /* ret */
}

void emit_call(struct assembly *out, uint8_t *const *entry)
{
    set(out, X16, (uintptr_t)entry);
    instruction(out, 0xf9400210); /* ldr x16, [x16] */
    instruction(out, 0xd63f0200); /* blr x16 */
}

void emit_constant(struct assembly *out, uint64_t value)
{
    set(out, X0, value);
}

void emit_load(struct assembly *out, uint32_t slot)
{
    load(out, X0, slot);
}

void emit_store(struct assembly *out, uint32_t slot)
{
    store(out, X0, slot);
}

void emit_operation(struct assembly *out, enum operation operation, uint32_t slot)
{
    static const uint32_t instructions[] = {
        [ADD] = 0x8b000020,      /* add x0, x1, x0 */
        [SUBTRACT] = 0xcb000020, /* sub x0, x1, x0 */
        [MULTIPLY] = 0x9b007c20, /* mul x0, x1, x0 */
        [XOR] = 0xca000020,      /* eor x0, x1, x0 */
    };
    load(out, X1, slot);
    instruction(out, instructions[operation]);
}

struct loop emit_loop_start(struct assembly *out, uint32_t slot)
{
    uint32_t top = out->size;
    load(out, X1, slot);
    instruction(out, 0xf1000421); /* subs x1, x1, 1 */
    store(out, X1, slot);
    instruction(out, 0x5400000b); /* b.lt exit */
    return (struct loop){.top = top, .exit_jump = out->size - 4};
}

/* A branch counts instructions, from its own address. */
void emit_loop_end(struct assembly *out, struct loop loop)
{
    instruction(out, 0x14000000 | ((loop.top - out->size) / 4 & 0x3ffffff)); /* b top */
    patch(out, loop.exit_jump, (out->size - loop.exit_jump) / 4 << 5);
}

#endif
