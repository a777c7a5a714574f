/*
 * Each CPU's name and registers, as perf knows them, and its chain of frames. A frame holds the
 * address of its caller's frame and a return address; the offsets are in words.
 */
#ifndef LIBJITSAMPLER_CPU_H
#define LIBJITSAMPLER_CPU_H

#include <stdbool.h>
#include <stdint.h>

#define REGISTER_NUMBERS 37

enum frame_chain {
    CHAIN_NONE,
    CHAIN_FROM_FP,
    /* Compilers disagree on the layout, so a frame counts only if it leads to another. */
    CHAIN_FROM_FP_IF_LINKED,
    /* A function that calls nothing keeps its caller's frame where the return address would be. */
    CHAIN_FROM_FP_SHORT_LEAVES,
    /* A back chain: it starts at sp, and the return address is kept in the caller's frame. */
    CHAIN_FROM_SP,
};

struct cpu {
    const char *name;
    enum frame_chain chain;
    int caller_offset;
    int return_offset;
    /* As in Linux's <asm/perf_regs.h>; all 0 on an unknown CPU. */
    unsigned sp_number;
    unsigned fp_number;
    unsigned pc_number;
    unsigned link_number;     /* 0 if a call pushes the return address */
    uint64_t other_registers; /* a bit for each number that also goes with a copied stack */
};

/* clang-format off */
#if defined(__x86_64__)
#define THIS_CPU {"x86_64", CHAIN_FROM_FP, 0, 1, 7, 6, 8, 0, 0xff01ff}
#elif defined(__i386__)
#define THIS_CPU {"i686", CHAIN_FROM_FP, 0, 1, 7, 6, 8, 0, 0}
#elif defined(__aarch64__)
#define THIS_CPU {"aarch64", CHAIN_FROM_FP, 0, 1, 31, 29, 32, 30, 0x1ffffffff}
#elif defined(__arm__)
#define THIS_CPU {"armv7l", CHAIN_FROM_FP_IF_LINKED, 0, 1, 13, 11, 15, 14, 0}
#elif defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)
#define THIS_CPU {"ppc64le", CHAIN_FROM_SP, 0, 2, 1, 31, 32, 36, 0}
#elif defined(__powerpc64__)
#define THIS_CPU {"ppc64", CHAIN_FROM_SP, 0, 2, 1, 31, 32, 36, 0}
#elif defined(__s390x__)
#define THIS_CPU {"s390x", CHAIN_FROM_SP, 0, 14, 15, 11, 33, 14, 0}
#elif defined(__riscv) && __riscv_xlen == 64
#define THIS_CPU {"riscv64", CHAIN_FROM_FP_SHORT_LEAVES, -2, -1, 2, 8, 0, 1, 0}
#elif defined(__mips64)
#define THIS_CPU {"mips64", CHAIN_NONE, 0, 0, 29, 30, 0, 31, 0}
#elif defined(__mips__)
#define THIS_CPU {"mips", CHAIN_NONE, 0, 0, 29, 30, 0, 31, 0}
#else
#define THIS_CPU {"unknown", CHAIN_NONE, 0, 0, 0, 0, 0, 0, 0}
#endif
/* clang-format on */

static const struct cpu cpu = THIS_CPU;

/* The registers that are stored with a sample, as a bit for each number. */
static inline uint64_t stored_registers(bool with_copy)
{
    const uint64_t one = 1;
    uint64_t chain = one << cpu.sp_number | one << cpu.fp_number;
    uint64_t more =
        one << cpu.pc_number | (cpu.link_number ? one << cpu.link_number : 0) | cpu.other_registers;
    return !cpu.sp_number ? 0 : with_copy ? chain | more : chain;
}

/* From a caller's sp to what DWARF calls the frame address of the function that it calls. */
#ifdef __s390x__
#define CFA_ABOVE_SP 160u
#else
#define CFA_ABOVE_SP 0u
#endif

/* A return address without the bits that are not part of the address. */
#if defined(__aarch64__)
static inline uintptr_t plain_code_address(uintptr_t address)
{
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link)); /* xpaclri, which does nothing without pointer signing */
    return link;
}
#elif defined(__arm__)
static inline uintptr_t plain_code_address(uintptr_t address)
{
    return address & ~(uintptr_t)1; /* the Thumb bit */
}
#else
static inline uintptr_t plain_code_address(uintptr_t address)
{
    return address;
}
#endif

#endif
