/* Unwinding data: from a list of steps or from ready-made bytes, to FDEs, to a record. */
#ifndef LIBJITWRITER_UNWINDING_UNWIND_H
#define LIBJITWRITER_UNWINDING_UNWIND_H

#include "libjitwriter/buffer.h"
#include "libjitwriter/cpu.h"
#include "libjitwriter/jitwriter.h"

/* An FDE with what it needs of its CIE, free of addresses. */
struct jitw_fde {
    uint32_t offset; /* in the function */
    uint32_t size;
    uint64_t code_alignment;
    int64_t data_alignment;
    uint8_t return_register;
    char augmentation[4]; /* those of its letters that have no data */
    struct jitw_span initial_instructions;
    struct jitw_span instructions;
};

/* The FDE's instructions live in `scratch`. */
JITW_INTERNAL int jitw_fde_from_steps(const struct jitwriter_function *function,
                                      enum jitw_machine machine, struct jitw_buffer *scratch,
                                      struct jitw_fde *fde);

/* Fills `fdes` with each struct jitw_fde that starts in the code, in ascending order. */
JITW_INTERNAL int jitw_fdes_from_eh_frame(const struct jitwriter_function *function,
                                          struct jitw_buffer *fdes);

/* Adds the function's unwinding record, if any. *room is the `room_after` for perf to map it. */
JITW_INTERNAL int jitw_put_unwind(struct jitw_buffer *out,
                                  const struct jitwriter_function *function,
                                  enum jitw_machine machine, size_t *room);

/* The call frame instructions that are written, and the pointer encodings. */
enum {
    JITW_CFA_NOP = 0x00,
    JITW_CFA_ADVANCE_LOC1 = 0x02,
    JITW_CFA_ADVANCE_LOC2 = 0x03,
    JITW_CFA_ADVANCE_LOC4 = 0x04,
    JITW_CFA_RESTORE_EXTENDED = 0x06,
    JITW_CFA_REMEMBER_STATE = 0x0a,
    JITW_CFA_RESTORE_STATE = 0x0b,
    JITW_CFA_DEF_CFA = 0x0c,
    JITW_CFA_DEF_CFA_OFFSET = 0x0e,
    JITW_CFA_OFFSET_EXTENDED_SF = 0x11,
    /* These three carry an operand in their low 6 bits. */
    JITW_CFA_ADVANCE_LOC = 0x40,
    JITW_CFA_OFFSET = 0x80,
    JITW_CFA_RESTORE = 0xc0,

    JITW_PE_ABSPTR = 0x00,
    JITW_PE_ULEB128 = 0x01,
    JITW_PE_UDATA2 = 0x02,
    JITW_PE_UDATA4 = 0x03,
    JITW_PE_UDATA8 = 0x04,
    JITW_PE_SLEB128 = 0x09,
    JITW_PE_SDATA2 = 0x0a,
    JITW_PE_SDATA4 = 0x0b,
    JITW_PE_SDATA8 = 0x0c,
    JITW_PE_PCREL = 0x10,
    JITW_PE_DATAREL = 0x30,
    JITW_PE_ALIGNED = 0x50,
    JITW_PE_OMIT = 0xff
};

#endif
