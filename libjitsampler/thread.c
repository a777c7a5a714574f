/* The public calls about threads. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "libjitsampler/core.h"
#include "libjitsampler/target.h"

static int open_thread(jitsampler_thread *thread, const struct jitsampler_thread_options *options)
{
    memset(thread, 0, sizeof *thread);
    thread->options = *options;
    int result = jsmp_target_open(thread);
    if (result)
        return result;
    thread->name_is_fixed = options->name != NULL;
    if (options->name)
        jsmp_copy_name(thread->name, sizeof thread->name, options->name);
    result = jsmp_set_current_thread(thread);
    if (result)
        jsmp_target_close(thread);
    return result;
}

int jitsampler_register_thread(jitsampler_thread **thread,
                               const struct jitsampler_thread_options *options)
{
    if (!thread)
        return jsmp_fail(-EINVAL, "pass the address of a variable for the thread's handle");
    *thread = NULL;
    struct jitsampler_thread_options chosen;
    int result = jsmp_copy_options(&chosen, sizeof chosen, options);
    if (result)
        return result;
    result = jsmp_system_init();
    if (result)
        return jsmp_fail(result, NO_INIT_REASON);
    if (jsmp_current_thread())
        return jsmp_fail(-EEXIST, "this thread is registered already");
    jitsampler_thread *made = malloc(sizeof *made + JITSAMPLER_MAX_FRAMES * sizeof *made->frames);
    result = made ? open_thread(made, &chosen) : -ENOMEM;
    if (result) {
        free(made);
        return jsmp_fail(result, "cannot get the memory or the handle to watch this thread");
    }
    *thread = made; /* before any callback, which may want it */
    jsmp_add_thread(made);
    return 0;
}

int jitsampler_unregister_thread(jitsampler_thread *thread)
{
    if (!thread)
        return 0;
    if (thread != jsmp_current_thread())
        return jsmp_fail(-EPERM, "only a thread itself can unregister, and only once");
    jsmp_remove_thread(thread);
    return 0;
}

uint32_t jitsampler_set_state(jitsampler_thread *thread, uint32_t state)
{
    if (!thread)
        return JITSAMPLER_STATE_RUNNING;
    uint32_t before = atomic_load_explicit(&thread->state, memory_order_relaxed);
    atomic_store_explicit(&thread->state,
                          (state < JITSAMPLER_MAX_STATES ? state : JITSAMPLER_MAX_STATES - 1) |
                              STATE_WAS_SET,
                          memory_order_relaxed);
    return before & ~STATE_WAS_SET;
}

/* A sample may come between any two of the stores, and must never see a mixed pair. */
void jitsampler_set_stack(jitsampler_thread *thread, const void *lowest, size_t size)
{
    if (!thread)
        return;
    atomic_store_explicit(&thread->other_stack.size, 0, memory_order_release);
    atomic_store_explicit(&thread->other_stack.lowest, (uintptr_t)lowest, memory_order_release);
    atomic_store_explicit(&thread->other_stack.size, lowest ? size : 0, memory_order_release);
}
