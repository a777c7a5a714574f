/*
 * CPython has one hook for all threads. While one takes it off to save its stack, the calls of the
 * others get no trampoline either, so those times are logged for `record` to read.
 */
#ifndef AGENTS_PYTHON_UNHOOKING_H
#define AGENTS_PYTHON_UNHOOKING_H

#include <jitwriter.h>
#include <stdbool.h>

#include "agents/python/host.h"

/* What the collector and the agent each do in their own way. */
struct python_hook {
    evaluator *without; /* Python's own */
    void (*set)(bool is_on);
    bool (*is_only_thread)(PyThreadState *thread);
    bool (*log_mark)(const char *name); /* by the function below */
    void (*give_up)(void);              /* ends the names of all trampolines */
};

bool unhooking_log_mark(jitwriter *writer, const char *name);

/* Profiles show it in place of calls that have no trampoline. A stripped library names it too. */
__attribute__((noinline, visibility("default"))) trampoline jitdump_unnamed_python_call;

PyObject *unhooking_call(const struct python_hook *hook, PyThreadState *thread, PyFrame *frame,
                         int is_throwing);
bool unhooking_is_going_on(void);
/* Before any other call. */
void unhooking_catch_up(const struct python_hook *hook);
/* `has_old_calls` says that trampolines from an earlier recording are still on a stack. */
void unhooking_begin_dump(const struct python_hook *hook, bool has_old_calls);

#endif
