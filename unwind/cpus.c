#include "unwind/cpus.h"

#include <elf.h>
#include <stddef.h>

#include "analysis/target.h"

static const struct cpu x86_64 = {
    .word_size = 8,
    .register_count = 17,
    .program_counter = 16,
    .stack_pointer = 7,
    .frame_pointer = 6,
    .record_ends_frame = true,
    .address_mask = UINT64_MAX,
    .perf_numbers = {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8},
};

static const struct cpu x86 = {
    .word_size = 4,
    .register_count = 9,
    .program_counter = 8,
    .stack_pointer = 4,
    .frame_pointer = 5,
    .record_ends_frame = true,
    .address_mask = UINT32_MAX,
    .perf_numbers = {0, 2, 3, 1, 7, 6, 4, 5, 8},
};

static const struct cpu aarch64 = {
    .word_size = 8,
    .register_count = 33,
    .program_counter = 32,
    .stack_pointer = 31,
    .frame_pointer = 29,
    .address_mask = AARCH64_ADDRESS_MASK,
    .perf_numbers = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                     17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32},
};

static const struct cpu riscv64 = {
    .word_size = 8,
    .register_count = 32,
    .program_counter = 0,
    .stack_pointer = 2,
    .frame_pointer = 8,
    .record_offset = -16,
    .record_ends_frame = true,
    .address_mask = UINT64_MAX,
    .perf_numbers = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                     16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31},
};

const struct cpu *cpu_find(uint16_t machine, bool is_64_bit)
{
    if (machine == EM_X86_64 || machine == EM_386)
        return is_64_bit ? &x86_64 : &x86;
    if (machine == EM_AARCH64 && is_64_bit)
        return &aarch64;
    return machine == EM_RISCV && is_64_bit ? &riscv64 : NULL;
}
