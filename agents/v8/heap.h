/*
 * Reads V8's heap, which has what its API does not tell: the positions and inlined calls of code
 * that was optimised before we came. The layout is from the constants that Node exports for
 * debuggers. The kernel does every read and each object's type is checked, so a layout that has
 * changed costs lines, and does no harm.
 */
#ifndef AGENTS_V8_HEAP_H
#define AGENTS_V8_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A tagged pointer. 0 is none: each call takes that, and returns it on failure. */
typedef uint64_t heap_object;

struct heap {
    int pipe[2];
};

/* Machine code that an optimising compiler made. */
struct optimised {
    uintptr_t start;
    uint32_t size;
    char tier_mark; /* as in V8's names */
    heap_object function;
    heap_object positions; /* bytes */
    heap_object inlinings; /* bytes */
    heap_object literals;  /* words, of which the first are the inlined functions */
};

struct heap_function {
    uint64_t key; /* lasts while the function moves, and is unique in its isolate */
    heap_object script;
};

struct heap_script {
    uint32_t name_length; /* in UTF-16 units */
    int32_t first_line, first_column;
    heap_object line_ends;
};

/* False if there is no pipe to be had. */
bool heap_open(struct heap *heap);
void heap_close(struct heap *heap);

bool heap_read_optimised(struct heap *heap, uintptr_t start, struct optimised *code);
bool heap_read_function(struct heap *heap, heap_object object, struct heap_function *function);
bool heap_read_script(struct heap *heap, heap_object object, struct heap_script *script);
/* Follows a weak reference too. */
heap_object heap_element(struct heap *heap, heap_object array, uint32_t index);
/* A copy of an array's elements, or NULL. Free it. */
void *heap_copy_array(struct heap *heap, heap_object array, size_t element_size, size_t *count);
/* Where the array starts that holds the bytecode at this address. */
uintptr_t heap_bytecode_array(uintptr_t bytecode);
/* Calls `found` for each address in the range at which machine code seems to start. */
void heap_find_code(struct heap *heap, uintptr_t start, size_t size,
                    void (*found)(uintptr_t start, void *context), void *context);

static inline int32_t heap_small_integer(uint64_t word)
{
    return (int32_t)(word >> 32);
}

static inline uint32_t heap_script_id(const struct heap_function *function)
{
    return (uint32_t)(function->key >> 32);
}

#endif
