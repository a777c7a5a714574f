/* The accumulator is rax. */
#include "emit.h"

#ifdef __x86_64__

/* With the return address, a multiple of 16. */
enum {
    FRAME_SIZE = FRAME_SLOTS * SLOT_SIZE + 8
};

/* No opcode here holds a zero byte, so each can be a string. */
static void opcode(struct assembly *out, const char *bytes)
{
    for (; *bytes; bytes++)
        append(out, (uint8_t)*bytes, 1);
}

static void opcode_with(struct assembly *out, const char *bytes, uint32_t operand)
{
    opcode(out, bytes);
    append(out, operand, sizeof operand);
}

void emit_prologue(struct assembly *out)
{
    opcode_with(out, "\x48\x81\xec", FRAME_SIZE); /* sub rsp, FRAME_SIZE */
    note_step(out, JITWRITER_STEP_GROW, 0, FRAME_SIZE);
    opcode(out, "\x48\x89\xf8"); /* mov rax, rdi */
}

void emit_epilogue(struct assembly *out)
{
    opcode_with(out, "\x48\x81\xc4", FRAME_SIZE); /* add rsp, FRAME_SIZE */
    note_step(out, JITWRITER_STEP_FRAME_GONE, 0, 0);
    opcode(out, "\xc3"); /* ret */
}

void emit_call(struct assembly *out, uint8_t *const *entry)
{
    opcode(out, "\x48\x89\xc7"); /* mov rdi, rax */
    emit_constant(out, (uintptr_t)entry);
    opcode(out, "\xff\x10"); /* call [rax] */
}

void emit_constant(struct assembly *out, uint64_t value)
{
    opcode(out, "\x48\xb8"); /* mov rax, value */
    append(out, value, sizeof value);
}

void emit_load(struct assembly *out, uint32_t slot)
{
    opcode_with(out, "\x48\x8b\x84\x24", slot * SLOT_SIZE); /* mov rax, [slot] */
}

void emit_store(struct assembly *out, uint32_t slot)
{
    opcode_with(out, "\x48\x89\x84\x24", slot * SLOT_SIZE); /* mov [slot], rax */
}

void emit_operation(struct assembly *out, enum operation operation, uint32_t slot)
{
    static const char *const opcodes[] = {
        [ADD] = "\x48\x01\xc8",          /* add rax, rcx */
        [SUBTRACT] = "\x48\x29\xc8",     /* sub rax, rcx */
        [MULTIPLY] = "\x48\x0f\xaf\xc1", /* imul rax, rcx */
        [XOR] = "\x48\x31\xc8",          /* xor rax, rcx */
    };
    opcode(out, "\x48\x89\xc1"); /* mov rcx, rax */
    emit_load(out, slot);
    opcode(out, opcodes[operation]);
}

struct loop emit_loop_start(struct assembly *out, uint32_t slot)
{
    uint32_t top = out->size;
    opcode_with(out, "\x48\xff\x8c\x24", slot * SLOT_SIZE); /* dec qword [slot] */
    opcode_with(out, "\x0f\x8c", 0);                        /* jl exit */
    return (struct loop){.top = top, .exit_jump = out->size - 4};
}

/* A jump counts from the end of its four-byte operand. */
void emit_loop_end(struct assembly *out, struct loop loop)
{
    opcode_with(out, "\xe9", 0); /* jmp top */
    patch(out, out->size - 4, loop.top - out->size);
    patch(out, loop.exit_jump, out->size - (loop.exit_jump + 4));
}

#endif
