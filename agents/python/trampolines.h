/*
 * A trampoline for each code object: a few instructions that call the interpreter, and so leave
 * the function's name on the machine's stack. A call may outlast a recording, so they stay, and
 * each recording logs them again.
 */
#ifndef AGENTS_PYTHON_TRAMPOLINES_H
#define AGENTS_PYTHON_TRAMPOLINES_H

#include "agents/python/unhooking.h"

/* Begins a dump, in place of any earlier one. Returns NULL, or why it failed. */
const char *trampolines_start_logging(const char *folder);
void trampolines_stop_logging(void);
bool trampolines_log_mark(const char *name);
/* For the rest of this dump, which need not have any room. */
void trampolines_end_names(void);
/* It keeps the exception that is being thrown. Without room, it gives the one for unnamed calls. */
trampoline *trampoline_of(PyObject *code);

#endif
