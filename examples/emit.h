/*
 * What the compiler asks of a CPU; emit_CPU.c provides it. The machine has one register, the
 * accumulator, and a frame of numbered slots. There is no frame pointer, so a profiler can unwind
 * only by the steps that the prologue and the epilogue note.
 */
#ifndef TOYJIT_EMIT_H
#define TOYJIT_EMIT_H

#include "assembly.h"

#if !defined(__x86_64__) && !defined(__aarch64__)
#error "toyjit generates code for x86-64 and aarch64 only"
#endif

enum {
    FRAME_SLOTS = 32,
    SLOT_SIZE = 8
};

enum operation {
    ADD,
    SUBTRACT,
    MULTIPLY,
    XOR
};

/* A function finds its argument in the accumulator, and leaves its result there. */
void emit_prologue(struct assembly *out);
void emit_epilogue(struct assembly *out);
/* Calls whatever code `*entry` points to at that moment. */
void emit_call(struct assembly *out, uint8_t *const *entry);

void emit_constant(struct assembly *out, uint64_t value);
void emit_load(struct assembly *out, uint32_t slot);
void emit_store(struct assembly *out, uint32_t slot);
/* accumulator = slot OPERATION accumulator */
void emit_operation(struct assembly *out, enum operation operation, uint32_t slot);

struct loop {
    uint32_t top;
    uint32_t exit_jump;
};

/* The code between these two runs as many times as `slot` says. */
struct loop emit_loop_start(struct assembly *out, uint32_t slot);
void emit_loop_end(struct assembly *out, struct loop loop);

#endif
