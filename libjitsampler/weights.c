/*
 * What a sample from a CPU timer stands for. Such a timer fires only at the kernel's ticks.
 *
 * A sample counts for one tick, corrected when the weights stray from the CPU clock. A thread that
 * works only briefly may never meet a tick, so threads share one debt while they are young, and
 * those that do meet a tick pay it. An older thread pays only its own.
 */
#include "libjitsampler/core.h"
#include "libjitsampler/target.h"

#define YOUTH_TICKS 16u
#define CARRIED_TICKS 2
#define SHARED_INSTALMENTS 4 /* so that no one sample pays for many */

/* In timer intervals, which fit the atomics. */
static size_t youth(uint64_t tick)
{
    return (size_t)(YOUTH_TICKS * tick / CPU_TIMER_INTERVAL);
}

static void share_up_to(jitsampler *sampler, struct jsmp_track *track, size_t used)
{
    size_t shared = atomic_load(&track->shared_time);
    while (shared < used)
        if (atomic_compare_exchange_weak(&track->shared_time, &shared, used)) {
            atomic_fetch_add(&sampler->shared_debt, (ptrdiff_t)(used - shared));
            return;
        }
}

void jsmp_share_debt(jitsampler *sampler, jitsampler_thread *thread, uint64_t tick)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    size_t most = youth(tick);
    if (atomic_load(&track->shared_time) >= most)
        return;
    uint64_t cpu_time = jsmp_target_cpu_time(thread);
    uint64_t used =
        cpu_time > track->cpu_time ? (cpu_time - track->cpu_time) / CPU_TIMER_INTERVAL : 0;
    share_up_to(sampler, track, used < most ? (size_t)used : most);
}

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* How much of a debt is left after a sample of one tick, and is too much to carry. */
static int64_t excess(int64_t debt, int64_t tick)
{
    return debt - tick - clamp(debt - tick, -CARRIED_TICKS * tick, CARRIED_TICKS * tick);
}

static int64_t pay_shared_debt(jitsampler *sampler, int64_t tick)
{
    const int64_t unit = CPU_TIMER_INTERVAL;
    int64_t debt = atomic_load(&sampler->shared_debt) * unit;
    int64_t weight = tick + clamp(excess(debt, tick) / SHARED_INSTALMENTS, -tick / 2, 2 * tick);
    atomic_fetch_sub(&sampler->shared_debt, (ptrdiff_t)(weight / unit));
    return weight;
}

static int64_t pay_own_debt(struct jsmp_track *track, int64_t tick)
{
    int64_t weight = clamp(tick + excess(track->debt, tick), 0, INT64_MAX);
    track->debt -= weight;
    return weight;
}

uint64_t jsmp_weigh_tick(jitsampler *sampler, struct jsmp_track *track, unsigned expirations,
                         uint64_t period)
{
    uint64_t tick = jsmp_cpu_time_step();
    size_t before = atomic_fetch_add(&track->expirations, expirations);
    size_t youth_left = track->is_old || before > youth(tick) ? 0 : youth(tick) - before;
    size_t in_youth = expirations < youth_left ? expirations : youth_left;
    if (in_youth)
        share_up_to(sampler, track, before + in_youth);
    track->is_old = in_youth < expirations;
    track->debt += (int64_t)((expirations - in_youth) * CPU_TIMER_INTERVAL);
    uint64_t weight = (uint64_t)(track->is_old ? pay_own_debt(track, (int64_t)tick)
                                               : pay_shared_debt(sampler, (int64_t)tick));
    if (period <= tick)
        return weight;
    track->credit += weight;
    weight = track->credit - track->credit % period;
    track->credit -= weight;
    return weight;
}
