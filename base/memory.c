#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_SIZE (2u << 20)
#define WORTH_POPULATING (64u << 10)
#define LARGEST_REUSED (32 << 20)

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* Linux 5.14 */
#endif

static void (*exhaustion_handler)(void);

void memory_on_exhaustion(void (*handler)(void))
{
    exhaustion_handler = handler;
}

void *memory_require(void *allocation)
{
    if (allocation)
        return allocation;
    if (exhaustion_handler)
        exhaustion_handler();
    abort();
}

void memory_tune_for_one_job(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED);
    mallopt(M_TRIM_THRESHOLD, LARGEST_REUSED);
#endif
}

/* Page faults would otherwise cost more than filling a large table does. */
static void *prefer_huge_pages(void *allocation, size_t size)
{
    if (size >= HUGE_PAGE_SIZE) {
        size_t before = (uintptr_t)allocation % (size_t)sysconf(_SC_PAGESIZE);
        madvise((void *)((uintptr_t)allocation - before), before + size, MADV_HUGEPAGE);
    }
    return allocation;
}

void *memory_zeroed(size_t count, size_t size)
{
    return prefer_huge_pages(memory_require(calloc(count ? count : 1, size ? size : 1)),
                             count * size);
}

/* A fresh page that is read and then written faults twice, and the second stops every thread. */
void *memory_for_lookups(size_t count, size_t size)
{
    char *items = memory_resize(NULL, count, size);
    size_t before = (uintptr_t)items % (size_t)sysconf(_SC_PAGESIZE);
    if (count * size >= WORTH_POPULATING)
        madvise(items - before, before + count * size, MADV_POPULATE_WRITE);
    return memset(items, 0, count * size);
}

void *memory_resize(void *items, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        return memory_require(NULL);
    return prefer_huge_pages(memory_require(realloc(items, total ? total : 1)), total);
}

void *memory_copy(const void *bytes, size_t size)
{
    void *copy = memory_resize(NULL, size, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *string_copy(const char *text)
{
    return memory_require(strdup(text));
}

char *string_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    return memory_require(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *string_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    return text;
}
