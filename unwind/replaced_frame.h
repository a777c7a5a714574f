/*
 * .NET moves a running loop to optimised code, whose frame lies below that of the first version.
 * The new frame links to the first version's caller, so a walk by frame pointers would skip the
 * return address into that caller.
 */
#ifndef UNWIND_REPLACED_FRAME_H
#define UNWIND_REPLACED_FRAME_H

#include "unwind/machine_state.h"

/* `code` begins at the start of an x86-64 function. */
bool code_replaces_frame(struct cursor code);
/* After a step out of such code, points the frame pointer at the frame that was skipped. */
void enter_replaced_frame(struct machine_state *state);

#endif
