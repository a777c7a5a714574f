/*
 * Allocation for the jitdump command (never for the runtime libraries). These calls do not return
 * NULL: when memory runs out they call the handler, which must not return.
 */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index, first_argument)                                                  \
    __attribute__((format(printf, format_index, first_argument)))
#define NEVER_NULL __attribute__((returns_nonnull))

void memory_on_exhaustion(void (*handler)(void));
/* Keeps freed memory for the next stage, rather than giving it back and faulting it in again. */
void memory_tune_for_one_job(void);

/* Returns `allocation`, or calls the handler if it is NULL: for what other libraries allocate. */
NEVER_NULL void *memory_require(void *allocation);

/* Release all of these with free(). */
NEVER_NULL void *memory_zeroed(size_t count, size_t size);
NEVER_NULL void *memory_for_lookups(size_t count, size_t size); /* zeroed, and all of it is used */
NEVER_NULL void *memory_resize(void *items, size_t count, size_t size);
NEVER_NULL void *memory_copy(const void *bytes, size_t size);
NEVER_NULL char *string_copy(const char *text);
NEVER_NULL char *string_format(const char *format, ...) PRINTF_LIKE(1, 2);
NEVER_NULL char *string_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

#endif
