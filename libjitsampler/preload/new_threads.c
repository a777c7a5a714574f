/* Has each thread that the program starts register with the sampler first. */
#include <stdint.h>

#include "base/interpose.h"
#include "base/slots.h"
#include "libjitsampler/posix/posix.h"
#include "libjitsampler/preload/new_stacks.h"
#include "libjitsampler/preload/sanitizers.h"
#include "libjitsampler/preload/session.h"

#define USUAL_STARTS_AT_ONCE 256

struct thread_start {
    void *(*posix_routine)(void *);
    int (*c11_routine)(void *);
    void *argument;
    size_t stack_size;
};

/*
 * Until a thread starts, we may have the only pointer to its argument, so that must be where a leak
 * checker looks. These come first, since glibc reserves 64 MB for a thread that calls free().
 */
static struct thread_start starts[USUAL_STARTS_AT_ONCE];
static atomic_bool is_start_taken[USUAL_STARTS_AT_ONCE];

void *hosts_malloc(size_t size) __asm__("__real_malloc");
void hosts_free(void *block) __asm__("__real_free");

static struct thread_start *take_start(void)
{
    size_t slot = slot_take(is_start_taken, USUAL_STARTS_AT_ONCE);
    return slot < USUAL_STARTS_AT_ONCE ? &starts[slot] : hosts_malloc(sizeof *starts);
}

static void release_start(struct thread_start *start)
{
    uintptr_t offset = (uintptr_t)start - (uintptr_t)starts;
    start->argument = NULL;
    if (offset < sizeof starts)
        is_start_taken[offset / sizeof *starts] = false;
    else
        hosts_free(start);
}

static struct thread_start *expect_thread(struct thread_start start,
                                          const pthread_attr_t *attributes)
{
    if (!session_takes_threads())
        return NULL;
    sanitizers_bypass();
    start.stack_size = new_stack_size(attributes);
    struct thread_start *copy = take_start();
    if (copy) {
        *copy = start;
        session_expect_thread();
    }
    return copy;
}

static int after_creation(int result, struct thread_start *start)
{
    if (result != 0) {
        release_start(start);
        session_forget_thread();
    }
    return result;
}

static struct thread_start enter_thread(struct thread_start *copy)
{
    struct thread_start start = *copy;
    release_start(copy);
    new_stack_expect(start.stack_size);
    session_enter_thread();
    return start;
}

static void *run_posix_thread(void *copy)
{
    struct thread_start start = enter_thread(copy);
    return start.posix_routine(start.argument);
}

static int run_c11_thread(void *copy)
{
    struct thread_start start = enter_thread(copy);
    return start.c11_routine(start.argument);
}

static int create_worker(pthread_t *thread, void *worker);

INTERPOSE(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
          void *(*routine)(void *), void *argument)
{
    if (routine == jsmp_worker_main)
        return create_worker(thread, argument);
    struct thread_start *start =
        expect_thread((struct thread_start){routine, NULL, argument, 0}, attributes);
    if (!start)
        return next_pthread_create()(thread, attributes, routine, argument);
    return after_creation(next_pthread_create()(thread, attributes, run_posix_thread, start),
                          start);
}

static int create_worker(pthread_t *thread, void *worker)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    new_stack_size_for_worker(&attributes);
    int result = next_pthread_create()(thread, &attributes, jsmp_worker_main, worker);
    pthread_attr_destroy(&attributes);
    return result;
}

INTERPOSE(int, thrd_create, void *thread, int (*routine)(void *), void *argument)
{
    struct thread_start *start =
        expect_thread((struct thread_start){NULL, routine, argument, 0}, NULL);
    if (!start)
        return next_thrd_create()(thread, routine, argument);
    return after_creation(next_thrd_create()(thread, run_c11_thread, start), start);
}
