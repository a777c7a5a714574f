/* The tables in which HotSpot describes its own data to debuggers. Another JVM has no rows. */
#ifndef AGENTS_JVM_VM_STRUCTS_H
#define AGENTS_JVM_VM_STRUCTS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) && defined(__LP64__)
#define IS_X86_64 true
#else
#define IS_X86_64 false
#endif

/* Each returns NULL if the JVM has no such thing. */
const void *vm_static_field(const char *type, const char *field);
const uint64_t *vm_field_offset(const char *type, const char *field);
const uint64_t *vm_type_size(const char *type);
void *vm_flag(const char *wanted); /* where its value is */

static inline void *pointer_at(const void *place)
{
    void *pointer;
    memcpy(&pointer, place, sizeof pointer);
    return pointer;
}

#endif
