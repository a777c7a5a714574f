/*
 * An interpreter runs every method with the same code, but its frame says which one. Our agents for
 * the JVM and V8 log a stand-in for each, whose address then takes the place of the interpreter's.
 */
#ifndef UNWIND_STAND_INS_H
#define UNWIND_STAND_INS_H

#include "jitdump/dump.h"
#include "unwind/unwind.h"

/* Whether this is a part of HotSpot's interpreter that runs in the frame of a method. */
bool runs_in_interpreter_frame(const struct dump *dump, const struct dump_load *load);

/* For a frame of such code. False while the frame is being built; else it may not be logged. */
bool stand_in_address(const struct machine_state *state, uint64_t *address);
/* Its arguments lie below its caller's frame, so it notes the caller's stack pointer. */
enum unwind_outcome leave_interpreter_frame(struct machine_state *state);

/* The same for V8, whose frames point to their bytecode. Only a caller's frame is surely built. */
bool is_v8_interpreter(const struct dump *dump, const struct dump_load *load);
bool v8_stand_in_address(const struct machine_state *state, uint64_t *address);

#endif
