#include "libjitsampler/sigprof/growing_stack.h"

#include <stdint.h>

#include "libjitsampler/sigprof/handler.h"

/* A host that links the library sees the stack, and might take its whole range to be mapped. */
#if IS_PRELOADED && UINTPTR_MAX > UINT32_MAX

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/slots.h"

#define MOST_STACKS 32768u

static atomic_bool is_range_taken[MOST_STACKS];
static _Atomic uintptr_t first_range; /* 0 if there is none; the others lie below it */

static char *top_part(uintptr_t range, size_t size)
{
    return (char *)(range + GROWING_STACK_ROOM - size);
}

static bool map_at(char *wanted, size_t size, bool is_guard)
{
    char *mapped = mmap(wanted, size, is_guard ? PROT_NONE : PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | (is_guard ? 0 : MAP_GROWSDOWN), -1, 0);
    if (mapped != wanted && mapped != MAP_FAILED)
        munmap(mapped, size);
    return mapped == wanted;
}

/* An emulated kernel may ignore the flag. A system call then fails where a store would crash. */
static bool grows_in(uintptr_t range)
{
    char *lowest = top_part(range, 2 * STACK_SIZE);
    if (!map_at(lowest, 2 * STACK_SIZE, false))
        return false;
    bool has_grown = munmap(lowest, STACK_SIZE) == 0 && syscall(SYS_sigaltstack, NULL, lowest) == 0;
    munmap(lowest, 2 * STACK_SIZE);
    return has_grown;
}

/* Mappings spread from where this library lies. A sanitizer leaves only nearer addresses free. */
static void find_ranges(void)
{
    uintptr_t here = (uintptr_t)&first_range;
    for (uintptr_t share = 8; share <= 512 && !first_range; share *= 8) {
        uintptr_t range = (here - here / share) & ~(uintptr_t)(GROWING_STACK_ROOM - 1);
        if (grows_in(range))
            first_range = range;
    }
}

/*
 * The guard ends a runaway handler, and keeps large mappings out of the range. A slot whose range
 * turns out to be in use stays taken.
 */
void *jsmp_growing_stack_map(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_ranges);
    size_t slot = first_range ? slot_take(is_range_taken, MOST_STACKS) : MOST_STACKS;
    uintptr_t range = first_range - slot * GROWING_STACK_ROOM;
    if (slot == MOST_STACKS || !map_at((char *)range, GUARD_SIZE, true))
        return NULL;
    if (map_at(top_part(range, STACK_SIZE), STACK_SIZE, false))
        return (void *)range;
    munmap((void *)range, GUARD_SIZE);
    return NULL;
}

/* The advice changes nothing, but fails at a hole. */
static bool has_grown_to(uintptr_t range, size_t size)
{
    return size <= GROWING_STACK_ROOM - GUARD_SIZE &&
           madvise(top_part(range, size), size, MADV_NORMAL) == 0;
}

/* Not the whole range, where the host may have put something of its own. */
void jsmp_growing_stack_unmap(void *stack)
{
    uintptr_t range = (uintptr_t)stack;
    size_t page = (size_t)getpagesize();
    size_t size = STACK_SIZE;
    if (has_grown_to(range, size + page))
        for (size_t step = GROWING_STACK_ROOM / 2; step >= page; step /= 2)
            size += has_grown_to(range, size + step) ? step : 0;
    munmap(top_part(range, size), size);
    munmap(stack, GUARD_SIZE);
    is_range_taken[(first_range - range) / GROWING_STACK_ROOM] = false;
}

#else

void *jsmp_growing_stack_map(void)
{
    return NULL;
}

void jsmp_growing_stack_unmap(void *stack)
{
    (void)stack;
}

#endif
