/* What machine code tells of its frames, for code that comes with no unwinding tables. */
#ifndef UNWIND_MACHINE_CODE_H
#define UNWIND_MACHINE_CODE_H

#include "base/cursor.h"
#include "unwind/cpus.h"

#define SHAPE_MAX_SAVED 8u

/* A frame as its function's prologue has laid it out. */
struct frame_shape {
    bool has_frame_pointer;
    bool may_have_frame_pointer; /* otherwise following one would skip callers, or go astray */
    uint32_t size;               /* below the return address */
    uint8_t saved_count;
    struct {
        uint8_t number;
        uint32_t depth; /* below the return address */
    } saved[SHAPE_MAX_SAVED];
};

/*
 * At `offset` in an x86-64 function: where it was interrupted if `is_exact`, or else inside a call.
 * Only the usual prologues are understood, so test the return address that the size leads to.
 */
struct frame_shape code_frame_shape(struct cursor function, size_t offset, bool is_exact);

/*
 * Whether a whole x86-64 function returns, and neither makes a call nor sets a frame pointer. Other
 * code without a prologue may be a piece of the function that owns the frame.
 */
bool code_is_frameless_leaf(struct cursor function);

/* Whether these bytes end with a call. False for an ELF machine other than x86 or aarch64. */
bool code_ends_with_call(uint16_t machine, struct cursor code);

#endif
