/* Where each system keeps pc, sp, fp and the link register in the mcontext_t that `m` points at. */
#ifndef LIBJITSAMPLER_SIGPROF_CONTEXT_H
#define LIBJITSAMPLER_SIGPROF_CONTEXT_H

#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#define ARM_THUMB_STATE 0x20

/* clang-format off */
#if defined(__linux__) && defined(__x86_64__)
#define REGISTERS m->gregs[REG_RIP], m->gregs[REG_RSP], m->gregs[REG_RBP], 0
#elif defined(__linux__) && defined(__i386__)
#define REGISTERS m->gregs[REG_EIP], m->gregs[REG_ESP], m->gregs[REG_EBP], 0
#elif defined(__linux__) && defined(__aarch64__)
#define REGISTERS m->pc, m->sp, m->regs[29], m->regs[30]
#elif defined(__linux__) && defined(__arm__)
#define REGISTERS m->arm_pc, m->arm_sp, m->arm_cpsr & ARM_THUMB_STATE ? m->arm_r7 : m->arm_fp, m->arm_lr
#elif defined(__linux__) && defined(__powerpc64__)
#define REGISTERS m->gp_regs[32], m->gp_regs[1], m->gp_regs[31], m->gp_regs[36]
#elif defined(__linux__) && defined(__s390x__)
#define REGISTERS m->psw.addr, m->gregs[15], m->gregs[11], m->gregs[14]
#elif defined(__linux__) && defined(__riscv)
#define REGISTERS m->__gregs[0], m->__gregs[2], m->__gregs[8], m->__gregs[1]
#elif defined(__linux__) && defined(__mips__)
#define REGISTERS m->pc, m->gregs[29], m->gregs[30], m->gregs[31]
#elif defined(__FreeBSD__) && defined(__x86_64__)
#define REGISTERS m->mc_rip, m->mc_rsp, m->mc_rbp, 0
#elif defined(__FreeBSD__) && defined(__aarch64__)
#define REGISTERS m->mc_gpregs.gp_elr, m->mc_gpregs.gp_sp, m->mc_gpregs.gp_x[29], m->mc_gpregs.gp_lr
#elif defined(__NetBSD__) && defined(__x86_64__)
#define REGISTERS m->__gregs[_REG_RIP], m->__gregs[_REG_RSP], m->__gregs[_REG_RBP], 0
#elif defined(__NetBSD__) && defined(__aarch64__)
#define REGISTERS m->__gregs[_REG_PC], m->__gregs[_REG_SP], m->__gregs[_REG_FP], m->__gregs[_REG_LR]
#else
#define REGISTERS 0, 0, 0, 0 /* samples have a state and a time, but no address */
#endif
/* clang-format on */

/* Stores cpu.h's `other_registers` at perf's numbers for them. NULL if it cannot. */
static inline const uint64_t *number_registers(const mcontext_t *m, uint64_t *by_number)
{
#if defined(__linux__) && defined(__x86_64__)
    static const int first[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI};
    for (size_t i = 0; i < sizeof first / sizeof *first; i++)
        by_number[i] = (uint64_t)m->gregs[first[i]];
    for (int i = 0; i < 8; i++)
        by_number[16 + i] = (uint64_t)m->gregs[REG_R8 + i];
    return by_number;
#elif defined(__linux__) && defined(__aarch64__)
    for (size_t i = 0; i < sizeof m->regs / sizeof *m->regs; i++)
        by_number[i] = m->regs[i];
    return by_number;
#else
    (void)m, (void)by_number;
    return NULL;
#endif
}

#endif
