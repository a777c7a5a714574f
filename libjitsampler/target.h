/* How a system watches and interrupts one registered thread. */
#ifndef LIBJITSAMPLER_TARGET_H
#define LIBJITSAMPLER_TARGET_H

#include "libjitsampler/system.h"

/* Before the first sampler starts, and after the last has stopped. */
int jsmp_interrupts_enable(void);
void jsmp_interrupts_disable(void);

/* On the thread itself: sets its `target`, `id`, `own_stack` and, if it has one, `name`. */
int jsmp_target_open(jitsampler_thread *thread);
void jsmp_target_close(jitsampler_thread *thread);
/* In the child of a fork, where the thread has a new identity and no timers. */
void jsmp_target_renew(jitsampler_thread *thread);

/* The rest of these are called with the registry locked, unless they say otherwise. */

/* Nanoseconds, which may advance in steps as large as jsmp_cpu_time_step(). */
uint64_t jsmp_target_cpu_time(const jitsampler_thread *thread);
uint64_t jsmp_cpu_time_step(void);
/* Whether it runs, so that the ticker may interrupt it. `cpu_time` was read a moment ago. */
bool jsmp_target_is_running(const jitsampler_thread *thread, uint64_t cpu_time);

/* Has jsmp_serve_requests() called for the thread, now or soon. */
bool jsmp_target_interrupt(jitsampler_thread *thread);

/*
 * Has jsmp_serve_timer() called every period or, for CPU time, at each of the kernel's ticks that
 * finds the thread running. Those are jsmp_cpu_time_step() apart. False leaves it to the ticker.
 */
bool jsmp_target_start_timer(jitsampler_thread *thread, unsigned slot, bool wall_clock,
                             uint64_t period);
void jsmp_target_stop_timer(jitsampler_thread *thread, unsigned slot);
/* The CPU time that those ticks stand for. It needs no lock. */
uint64_t jsmp_target_tick_time(const jitsampler_thread *thread);

/* While a sample is taken: the interrupted thread's present name, if that can be had safely. */
bool jsmp_target_recheck_name(char name[THREAD_NAME_SIZE]);

#endif
