/*
 * Works where a chain of frame pointers skips a caller.    frameless leaf|relay MILLISECONDS
 * With -DLIBRARY and -fomit-frame-pointer, this is the code that sets up no frames.
 */
#include <string.h>

#include "tests/sampler/spin.h"

#define STEPS 300000

#define CALLER(name)                                                                               \
    void name(uint64_t duration);                                                                  \
    __attribute__((noinline)) void name(uint64_t duration)

void leaf(void);
void relay(void (*callee)(uint64_t), uint64_t duration);

#ifdef LIBRARY
void leaf(void)
{
    for (uint64_t i = 0, x = 1; i < STEPS; i++) {
        x = x * x + i;
        __asm__ volatile("" : "+r"(x));
    }
}

void relay(void (*callee)(uint64_t), uint64_t duration)
{
    callee(duration);
}
#else
SPINNER(work)

CALLER(calls_leaf)
{
    for (uint64_t end = cpu_now() + duration; cpu_now() < end;)
        leaf();
}

CALLER(calls_relay)
{
    relay(work, duration);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    (strcmp(argv[1], "leaf") == 0 ? calls_leaf
                                  : calls_relay)(MILLISECONDS(strtoul(argv[2], NULL, 10)));
    return 0;
}
#endif
