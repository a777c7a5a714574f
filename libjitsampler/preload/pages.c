/*
 * The library's own memory, which the linker puts in the place of malloc()'s. glibc reserves 64 MB
 * for each thread that allocates, and never gives that back. Every block is a mapping, so the
 * library keeps to a few long-lived ones.
 */
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "libjitsampler/sigprof/signal_stack.h"

#define HEADER_SIZE 64u /* it holds the block's size, and keeps any alignment that we need */

void *pages_malloc(size_t size) __asm__("__wrap_malloc");
void *pages_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *pages_realloc(void *block, size_t size) __asm__("__wrap_realloc");
void pages_free(void *block) __asm__("__wrap_free");

static size_t *header_of(void *block)
{
    return (void *)((char *)block - HEADER_SIZE);
}

void *pages_malloc(size_t size)
{
    size_t *header = size <= SIZE_MAX - HEADER_SIZE
                         ? mmap(NULL, HEADER_SIZE + size, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                         : MAP_FAILED;
    if (header == MAP_FAILED)
        return NULL;
    *header = size;
    return (char *)header + HEADER_SIZE;
}

void *pages_calloc(size_t count, size_t size)
{
    return __builtin_mul_overflow(count, size, &size) ? NULL : pages_malloc(size);
}

void pages_free(void *block)
{
    if (block && !jsmp_keeps_memory)
        munmap(header_of(block), HEADER_SIZE + *header_of(block));
}

void *pages_realloc(void *block, size_t size)
{
    void *moved = pages_malloc(size);
    if (moved && block) {
        memcpy(moved, block, size < *header_of(block) ? size : *header_of(block));
        pages_free(block);
    }
    return moved;
}
