/* Recognises the native code with which a thread's stack begins. */
#ifndef UNWIND_STACK_BASE_H
#define UNWIND_STACK_BASE_H

#include "native/binary.h"

/* Whether a stack that reaches this offset in the file lacks no caller but the start-up code. */
bool is_stack_base(struct binary *binary, uint64_t offset);

#endif
