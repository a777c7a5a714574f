/* Generated code that does nothing but take time. */
#ifndef TESTS_RECORD_COUNT_DOWN_H
#define TESTS_RECORD_COUNT_DOWN_H

#include <string.h>

#include "tests/sampler/spin.h"

#ifdef __aarch64__
static const uint32_t count_down[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0};
#else
static const uint8_t count_down[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
#endif

static inline void count_down_put(char *code)
{
    memcpy(code, count_down, sizeof count_down);
    __builtin___clear_cache(code, code + sizeof count_down);
}

/* For 200 ms. */
static inline void count_down_run(const char *code)
{
    uint64_t start = cpu_now();
    for (uint64_t done = 0, steps; (steps = next_steps(start, MILLISECONDS(200), done));
         done += steps)
        ((void (*)(uint64_t))(uintptr_t)code)(steps);
}

#endif
