/*
 * A trampoline for each code object: a few instructions that call the interpreter, and so leave
 * the function's name on the machine's stack. A call may outlast a recording, so they stay, and
 * each recording logs them again.
 */
#ifndef AGENTS_PYTHON_TRAMPOLINES_H
#define AGENTS_PYTHON_TRAMPOLINES_H

#include <stdbool.h>

#include "agents/python/host.h"

typedef PyObject *trampoline(PyThreadState *thread, PyFrame *frame, int is_throwing,
                             evaluator *evaluate);

/* Begins a dump, in place of any earlier one. Returns NULL, or why it failed. */
const char *trampolines_start_logging(const char *folder);
void trampolines_stop_logging(void);
/* Profiles show it in place of calls that have no trampoline. A stripped library names it too. */
__attribute__((noinline, visibility("default"))) trampoline jitdump_unnamed_python_call;
/* That one, if there is no room for another. It keeps the exception that is being thrown. */
trampoline *trampoline_of(PyObject *code);

#endif
