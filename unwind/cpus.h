/* What unwinding needs to know of each CPU. Registers have DWARF's numbers. */
#ifndef UNWIND_CPUS_H
#define UNWIND_CPUS_H

#include <stdbool.h>
#include <stdint.h>

#define CPU_MAX_REGISTERS 33u

struct cpu {
    uint8_t word_size;
    uint8_t register_count;
    uint8_t program_counter; /* where DWARF gives it no number, one that it does not use */
    uint8_t stack_pointer;
    uint8_t frame_pointer;
    /* A frame record is the caller's frame pointer and then the return address. */
    int8_t record_offset;   /* from the frame pointer */
    bool record_ends_frame; /* the caller's stack pointer is just above it */
    uint64_t address_mask;  /* removes the signature from a return address */
    uint8_t perf_numbers[CPU_MAX_REGISTERS];
};

/* By the ELF machine of the kernel, and the class of the process. NULL if there is none. */
const struct cpu *cpu_find(uint16_t machine, bool is_64_bit);

#endif
