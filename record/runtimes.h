/* How each runtime is made to write a dump, from its environment alone. */
#ifndef RECORD_RUNTIMES_H
#define RECORD_RUNTIMES_H

#include "record/environment.h"
#include "record/workspace.h"

enum runtime {
    RUNTIME_NODE,
    RUNTIME_PYTHON,
    RUNTIME_DOTNET,
    RUNTIME_ERLANG,
    RUNTIME_JULIA,
    RUNTIME_JAVA,
    RUNTIME_PHP,
    RUNTIME_JITWRITER,
    RUNTIME_COUNT,
};

extern const char *const runtime_names[RUNTIME_COUNT];

/* The runtime that a program's name gives away, or RUNTIME_COUNT. */
enum runtime runtime_of_program(const char *path);

/* Switching on fails, and changes nothing, when a file that it needs is missing or unwritable. */
bool runtime_switch_on(enum runtime runtime, const struct workspace *workspace,
                       struct environment *environment, struct error *error);

#endif
