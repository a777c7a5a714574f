#include "libjitsampler/preload/new_stacks.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libjitsampler/preload/sanitizers.h"

#define WORKERS_FRAMES (96u << 10)
#define LEAST_FRAMES (16u << 10) /* no CPU has a smaller PTHREAD_STACK_MIN in glibc */

static _Thread_local size_t expected_size __attribute__((tls_model("initial-exec")));
/* What glibc takes out of a stack for thread-local variables. 0 with musl, which adds room. */
static size_t reserved;

__attribute__((constructor(103))) static void find_reserved(void)
{
    void *address = dlsym(RTLD_DEFAULT, "__pthread_get_minstack");
    dlerror(); /* or the program might find our error */
    size_t (*least_size)(const pthread_attr_t *);
    memcpy(&least_size, &address, sizeof least_size);
    pthread_attr_t usual;
    pthread_attr_init(&usual);
    if (least_size)
        reserved = least_size(&usual) - LEAST_FRAMES;
    pthread_attr_destroy(&usual);
}

/* To align those variables can take as much again at either end. musl's stacks are small anyway. */
void new_stack_size_for_worker(pthread_attr_t *attributes)
{
    if (reserved)
        pthread_attr_setstacksize(attributes,
                                  3 * reserved + (size_t)PTHREAD_STACK_MIN + WORKERS_FRAMES);
}

size_t new_stack_size(const pthread_attr_t *attributes)
{
    pthread_attr_t usual;
    size_t size = 0;
    pthread_attr_init(&usual);
    pthread_attr_getstacksize(attributes ? attributes : &usual, &size);
    pthread_attr_destroy(&usual);
    return size;
}

void new_stack_expect(size_t size)
{
    expected_size = size;
}

int real_getattr(pthread_t thread, pthread_attr_t *attributes) __asm__("__real_pthread_getattr_np");
int safe_getattr(pthread_t thread, pthread_attr_t *attributes) __asm__("__wrap_pthread_getattr_np");

/* A thread's handle points above its frames, near the top of the same memory. */
int safe_getattr(pthread_t thread, pthread_attr_t *attributes)
{
    bool may_ask = !sanitizers_bypass() || syscall(SYS_gettid) == getpid();
    size_t doubt = may_ask ? reserved : expected_size / 4;
    size_t size = expected_size - doubt;
    if (may_ask && (!reserved || doubt > expected_size / 4))
        return real_getattr(thread, attributes);
    pthread_attr_init(attributes);
    return pthread_attr_setstack(attributes, (char *)thread - size, size);
}
