/*
 * Tells from a program's file whether it can load our libraries. `jitdump record` uses this too.
 * All of it is safe after vfork().
 */
#ifndef AGENTS_COLLECTOR_PROGRAM_H
#define AGENTS_COLLECTOR_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>

enum fit {
    FIT_OR_UNKNOWN,
    /* It has no loader to mind, or one that ignores us, but its children may well be like us. */
    OUT_OF_REACH,
    /* It loads them, but bypasses the C library: see base/own_runtime.h. */
    OWN_RUNTIME,
    /* It is for another CPU or C library. */
    FOREIGN,
};

enum fit program_fit(const char *program, bool search_path);
/* Also sets `has_asan` if its first library is AddressSanitizer's. */
enum fit program_examine(const char *program, bool search_path, bool *has_asan);
/* Whether it fits, or may. It searches PATH. */
bool program_takes_helpers(const char *program);
bool is_qemu(const char *program);

/* Whether the loader would find the library whose name has `length` bytes. */
bool library_is_there(const char *name, size_t length, char *const *environment);

#endif
