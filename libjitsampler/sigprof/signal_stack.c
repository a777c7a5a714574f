#include "libjitsampler/sigprof/signal_stack.h"

#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libjitsampler/sigprof/growing_stack.h"
#include "libjitsampler/sigprof/handler.h"

/*
 * The host's handlers that ask for a signal stack run on ours. The main thread takes the signals
 * that are sent to the process, so its fixed one is as large as its own stack usually is. That for
 * each thread would double the addresses that threads take.
 */
#define MAIN_STACK_SIZE (8u << 20)

/* In the key's value. A fixed stack begins at a page. */
#define GROWS ((uintptr_t)1)

atomic_uint jsmp_keeps_memory;

static pthread_key_t stack_key;
static atomic_bool has_key;
static _Atomic(void *) main_stack;

static bool exchange(const stack_t *wanted, stack_t *before)
{
#if IS_PRELOADED /* where sigaltstack() hides ours */
    return syscall(SYS_sigaltstack, wanted, before) == 0;
#else
    return sigaltstack(wanted, before) == 0;
#endif
}

static void *own_value(void)
{
    return atomic_load(&has_key) ? pthread_getspecific(stack_key) : NULL;
}

static stack_t stack_in(void *value)
{
    if ((uintptr_t)value & GROWS)
        return (stack_t){.ss_sp = (char *)value - GROWS, .ss_size = GROWING_STACK_ROOM};
    return (stack_t){.ss_sp = value, .ss_size = value == main_stack ? MAIN_STACK_SIZE : STACK_SIZE};
}

static void unmap(void *value)
{
    if ((uintptr_t)value & GROWS)
        jsmp_growing_stack_unmap(stack_in(value).ss_sp);
    else
        munmap((char *)value - GUARD_SIZE, GUARD_SIZE + STACK_SIZE);
}

/* The main thread's fixed one stays, since part of it may have been given back. */
static void release(void *value)
{
    stack_t present = {0};
    stack_t none = {.ss_flags = SS_DISABLE, .ss_size = STACK_SIZE};
    if (!jsmp_keeps_memory && value != main_stack && exchange(NULL, &present) &&
        (present.ss_sp != stack_in(value).ss_sp || exchange(&none, NULL)))
        unmap(value);
}

static void create_key(void)
{
    atomic_store(&has_key, pthread_key_create(&stack_key, release) == 0);
}

/* A host that links the library knows of the stack, and can install a larger one. */
static bool needs_main_stack(void)
{
#if IS_PRELOADED
    return syscall(SYS_gettid) == getpid();
#else
    return false;
#endif
}

static void allocate_fixed(void)
{
    bool is_main = needs_main_stack();
    size_t size = GUARD_SIZE + (is_main ? MAIN_STACK_SIZE : STACK_SIZE);
    char *guard = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (guard == MAP_FAILED)
        return;
    mprotect(guard, GUARD_SIZE, PROT_NONE);
    if (pthread_setspecific(stack_key, guard + GUARD_SIZE) != 0)
        munmap(guard, size);
    else if (is_main)
        main_stack = guard + GUARD_SIZE;
}

static void allocate(void)
{
    char *stack = jsmp_growing_stack_map();
    if (!stack)
        allocate_fixed();
    else if (pthread_setspecific(stack_key, stack + GROWS) != 0)
        jsmp_growing_stack_unmap(stack);
}

void jsmp_signal_stack_provide(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, create_key);
    if (atomic_load(&has_key) && !own_value())
        allocate();
    jsmp_signal_stack_install(false);
    errno = saved_errno;
}

void jsmp_signal_stack_install(bool replaces_another)
{
    stack_t ours = stack_in(own_value());
    stack_t present = {0};
    if (ours.ss_sp &&
        (replaces_another || (exchange(NULL, &present) && present.ss_flags & SS_DISABLE)))
        exchange(&ours, NULL);
}

bool jsmp_signal_stack_is_ours(const stack_t *stack)
{
    return stack->ss_sp && stack->ss_sp == stack_in(own_value()).ss_sp;
}

/* It stays installed, with the same top: Go notes a stack, and a handler's return puts it back. */
void jsmp_signal_stack_shrink(void)
{
    static atomic_bool has_shrunk;
    char *guard = main_stack;
    if (!guard || atomic_exchange(&has_shrunk, true))
        return;
    guard += MAIN_STACK_SIZE - STACK_SIZE - GUARD_SIZE;
    mprotect(guard, GUARD_SIZE, PROT_NONE);
    munmap((char *)main_stack - GUARD_SIZE, MAIN_STACK_SIZE - STACK_SIZE);
}
