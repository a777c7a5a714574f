/* All that the library knows of the CPU it is built for. */
#ifndef LIBJITWRITER_CPU_H
#define LIBJITWRITER_CPU_H

#include <stdint.h>
#include <string.h>

enum jitw_machine {
    JITW_EM_NONE = 0,
    JITW_EM_386 = 3,
    JITW_EM_MIPS = 8,
    JITW_EM_PPC = 20,
    JITW_EM_PPC64 = 21,
    JITW_EM_S390 = 22,
    JITW_EM_ARM = 40,
    JITW_EM_SPARCV9 = 43,
    JITW_EM_X86_64 = 62,
    JITW_EM_AARCH64 = 183,
    JITW_EM_RISCV = 243,
    JITW_EM_LOONGARCH = 258
};

#if defined(__x86_64__)
#define JITW_MACHINE JITW_EM_X86_64
#elif defined(__i386__)
#define JITW_MACHINE JITW_EM_386
#elif defined(__aarch64__)
#define JITW_MACHINE JITW_EM_AARCH64
#elif defined(__arm__)
#define JITW_MACHINE JITW_EM_ARM
#elif defined(__riscv)
#define JITW_MACHINE JITW_EM_RISCV
#elif defined(__s390__)
#define JITW_MACHINE JITW_EM_S390
#elif defined(__powerpc64__)
#define JITW_MACHINE JITW_EM_PPC64
#elif defined(__powerpc__)
#define JITW_MACHINE JITW_EM_PPC
#elif defined(__mips__)
#define JITW_MACHINE JITW_EM_MIPS
#elif defined(__sparc__)
#define JITW_MACHINE JITW_EM_SPARCV9
#elif defined(__loongarch__)
#define JITW_MACHINE JITW_EM_LOONGARCH
#else
#define JITW_MACHINE JITW_EM_NONE
#endif

#if defined(__x86_64__) || defined(__i386__)
#define JITW_HAS_COUNTER 1
static inline uint64_t jitw_counter(void)
{
    uint32_t low, high;
    __asm__ volatile("lfence; rdtsc" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}
#elif defined(__aarch64__)
#define JITW_HAS_COUNTER 1
static inline uint64_t jitw_counter(void)
{
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
    return ticks;
}
#else
#define JITW_HAS_COUNTER 0
static inline uint64_t jitw_counter(void)
{
    return 0;
}
#endif

/*
 * jitw_commit() stores 8 bytes after all earlier stores and in one instruction, which a kill
 * cannot split. `place` must be a multiple of JITW_COMMIT_ALIGNMENT.
 */
#if defined(__x86_64__) || defined(__aarch64__) || defined(__s390x__)
#define JITW_CAN_COMMIT 1
#define JITW_COMMIT_ALIGNMENT 1u
static inline void jitw_commit(void *place, uint64_t value)
{
    struct __attribute__((packed, may_alias)) unaligned {
        uint64_t value;
    };
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    ((volatile struct unaligned *)place)->value = value;
}
#elif __GCC_ATOMIC_LLONG_LOCK_FREE == 2
#define JITW_CAN_COMMIT 1
#define JITW_COMMIT_ALIGNMENT 8u
static inline void jitw_commit(void *place, uint64_t value)
{
    typedef uint64_t __attribute__((aligned(8))) aligned;
    __atomic_store_n((aligned *)place, value, __ATOMIC_RELEASE);
}
#else
#define JITW_CAN_COMMIT 0
#define JITW_COMMIT_ALIGNMENT 8u
static inline void jitw_commit(void *place, uint64_t value)
{
    memcpy(place, &value, sizeof value);
}
#endif

#endif
