/* A loop's safepoint is at its jump back, so the whole loop runs inside that safepoint's method. */
#ifndef AGENTS_JVM_POLLED_LOOP_H
#define AGENTS_JVM_POLLED_LOOP_H

#include <stdint.h>

struct code_range {
    uint32_t start, end;
};

/*
 * The loop that polls for a safepoint at `at`, and has no other position: those before and after
 * it are the ends of `between`. It is empty, at `at`, if there is none or this is not x86-64.
 */
struct code_range polled_loop(const uint8_t *code, uint32_t at, struct code_range between);

#endif
