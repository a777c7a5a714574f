/*
 * Makes a call through its trampoline. Callers that began while logging was off have none on the
 * machine's stack, so the call goes through theirs first. The same is done once the outer calls lie
 * too far up the stack for a sample to copy.
 */
#ifndef AGENTS_PYTHON_CALLS_H
#define AGENTS_PYTHON_CALLS_H

#include <stdbool.h>

#include "agents/python/host.h"

/* Before the first call. */
void calls_learn_layout(void);
PyObject *call_through_trampolines(PyThreadState *thread, PyFrame *frame, int is_throwing);
bool calls_are_unfinished(void);

#endif
