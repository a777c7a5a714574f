/* Which threads and samplers there are, also across fork(). */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "libjitsampler/core.h"
#include "libjitsampler/target.h"

struct jsmp_origin jsmp_origin;

static unsigned sampler_count;
static struct jsmp_origin origin_of_child;

typedef void pair_action(jitsampler *sampler, jitsampler_thread *thread);

static void for_each_sampler(pair_action *act, jitsampler_thread *thread)
{
    for (unsigned slot = 0; slot < JITSAMPLER_MAX_SAMPLERS; slot++) {
        jitsampler *sampler = atomic_load(&jsmp_slots[slot].sampler);
        if (sampler)
            act(sampler, thread);
    }
}

static void for_each_thread(pair_action *act, jitsampler *sampler)
{
    for (jitsampler_thread *thread = jsmp_threads; thread; thread = thread->next)
        act(sampler, thread);
}

static void link_thread(jitsampler_thread *thread)
{
    thread->next = jsmp_threads;
    thread->link = &jsmp_threads;
    if (thread->next)
        thread->next->link = &thread->next;
    jsmp_threads = thread;
}

void jsmp_add_thread(jitsampler_thread *thread)
{
    jsmp_lock(LOCK_REGISTRY);
    link_thread(thread);
    for_each_sampler(jsmp_schedule, thread);
    jsmp_unlock(LOCK_REGISTRY);
}

void jsmp_remove_thread(jitsampler_thread *thread)
{
    jsmp_set_current_thread(NULL); /* from here on, a signal on its way finds nothing to sample */
    jsmp_lock(LOCK_REGISTRY);
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    for_each_sampler(jsmp_unschedule, thread);
    for_each_sampler(jsmp_announce_exit, thread);
    jsmp_unlock(LOCK_REGISTRY);
    jsmp_target_close(thread);
    free(thread);
}

static int start_machinery(void)
{
    int result = jsmp_interrupts_enable();
    if (result)
        return jsmp_fail(result, "cannot install the handler for SIGPROF");
    result = jsmp_ticker_start();
    if (!result)
        return 0;
    jsmp_interrupts_disable();
    return jsmp_fail(result, NO_WORKER_REASON);
}

int jsmp_add_sampler(jitsampler *sampler)
{
    int result = sampler_count ? 0 : start_machinery();
    if (result)
        return result;
    sampler_count++;
    jsmp_lock(LOCK_REGISTRY);
    atomic_store(&jsmp_slots[sampler->slot].sampler, sampler);
    for_each_thread(jsmp_schedule, sampler);
    jsmp_unlock(LOCK_REGISTRY);
    return 0;
}

static void cancel_request(jitsampler *sampler, jitsampler_thread *thread)
{
    atomic_store(&thread->tracks[sampler->slot].requested, 0);
}

/* A visitor leaves within microseconds, unless it has lost its CPU. */
static void wait_for_visitors(const struct jsmp_slot *slot)
{
    if (!atomic_load(&slot->visitors))
        return;
    struct jsmp_event *nothing = jsmp_event_create();
    while (atomic_load(&slot->visitors))
        if (nothing)
            jsmp_event_wait(nothing, jsmp_now() + 50 * MICROSECOND);
    jsmp_event_destroy(nothing);
}

void jsmp_remove_sampler(jitsampler *sampler)
{
    jsmp_lock(LOCK_REGISTRY);
    for_each_thread(jsmp_unschedule, sampler);
    for_each_thread(cancel_request, sampler);
    atomic_store(&jsmp_slots[sampler->slot].sampler, NULL);
    jsmp_unlock(LOCK_REGISTRY);
    wait_for_visitors(&jsmp_slots[sampler->slot]);
    if (--sampler_count == 0) {
        jsmp_ticker_stop();
        jsmp_interrupts_disable();
    }
}

void jsmp_change_period(jitsampler *sampler, size_t period)
{
    jsmp_lock(LOCK_REGISTRY);
    if (period != atomic_load(&sampler->period)) {
        for_each_thread(jsmp_unschedule, sampler);
        atomic_store(&sampler->period, period);
        for_each_thread(jsmp_schedule, sampler);
    }
    jsmp_unlock(LOCK_REGISTRY);
}

int jsmp_interrupt_if_registered(jitsampler *sampler, jitsampler_thread *thread)
{
    jsmp_lock(LOCK_REGISTRY);
    jitsampler_thread *found = jsmp_threads;
    while (found && found != thread)
        found = found->next;
    if (found)
        jsmp_request_sample(sampler, found, jsmp_nominal_period(sampler));
    jsmp_unlock(LOCK_REGISTRY);
    return found ? 0 : jsmp_fail(-ESRCH, "the thread is no longer registered");
}

void jsmp_before_fork(void)
{
    jsmp_lock(LOCK_LIFECYCLE);
    jsmp_lock(LOCK_REGISTRY);
    origin_of_child =
        (struct jsmp_origin){.forked_from = jsmp_process_id(), .fork_time = jsmp_now()};
}

void jsmp_after_fork_in_parent(void)
{
    jsmp_unlock(LOCK_REGISTRY);
    jsmp_unlock(LOCK_LIFECYCLE);
}

/* What the other threads owned is left where it is, like their stacks: it may be half changed. */
void jsmp_after_fork_in_child(void)
{
    jsmp_origin = origin_of_child;
    for (unsigned slot = 0; slot < JITSAMPLER_MAX_SAMPLERS; slot++) {
        atomic_store(&jsmp_slots[slot].sampler, NULL);
        atomic_store(&jsmp_slots[slot].visitors, 0);
    }
    if (sampler_count)
        jsmp_interrupts_disable();
    sampler_count = 0;
    jsmp_ticker_forget();
    jsmp_threads = NULL;
    jitsampler_thread *self = jsmp_current_thread();
    if (self) {
        memset(self->tracks, 0, sizeof self->tracks);
        jsmp_target_renew(self);
        link_thread(self);
    }
    jsmp_after_fork_in_parent();
}
