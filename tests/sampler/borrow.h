/* Work with the stack pointer in the middle of its data, as oneDNN's kernels do. */
#ifndef TESTS_SAMPLER_BORROW_H
#define TESTS_SAMPLER_BORROW_H

#include <string.h>

#include "tests/sampler/spin.h"

#ifdef __x86_64__
__attribute__((noinline)) static void *borrow_the_stack_pointer(void *unused)
{
    static char data[1 << 16];
    long rounds = 200000000;
    char *top = data + sizeof data;
    __asm__ volatile("xchg %%rsp, %1\n1: dec %0\njnz 1b\nxchg %%rsp, %1"
                     : "+&r"(rounds), "+&r"(top)
                     :
                     : "memory", "cc");
    REQUIRE(!data[0] && memcmp(data, data + 1, sizeof data - 1) == 0);
    return unused;
}
#endif

#endif
