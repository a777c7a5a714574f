/*
 * What a sample from a CPU timer stands for. Such a timer fires only at the kernel's ticks.
 *
 * A sample counts for one tick, corrected when the weights stray from the CPU clock. A thread that
 * works only briefly may never meet a tick, so threads share one debt while they are young, and
 * those that do meet a tick pay it. An older thread pays only its own.
 *
 * Work can also keep clear of the ticks, as when it starts just after each. No sample speaks for
 * that time, so what goes beyond chance is stored without a place.
 */
#include "libjitsampler/core.h"
#include "libjitsampler/target.h"

#define YOUTH_TICKS 16u
#define CARRIED_TICKS 2
#define SHARED_INSTALMENTS 4 /* so that no one sample pays for many */
#define TICKS_BY_CHANCE 8    /* work at random times misses this many once in 3,000 */
#define SURPLUS_BY_CHANCE 16 /* in ticks; such work is this far ahead at one sample in 300 */
#define SURPLUS_DECAY 4      /* each sample forgives this part of a tick */

/* In timer intervals, which fit the atomics. */
static size_t youth(uint64_t tick)
{
    return (size_t)(YOUTH_TICKS * tick / CPU_TIMER_INTERVAL);
}

static size_t tick_intervals(const jitsampler_thread *thread)
{
    return (size_t)(jsmp_target_tick_time(thread) / CPU_TIMER_INTERVAL);
}

void jsmp_begin_weighing(const jitsampler_thread *thread, struct jsmp_track *track)
{
    track->cpu_time = jsmp_target_cpu_time(thread);
    track->debt = track->surplus = 0;
    atomic_store(&track->is_old, false);
    atomic_store(&track->shared_time, 0);
    atomic_store(&track->expirations, 0);
    atomic_store(&track->tick_time, tick_intervals(thread));
}

uint64_t jsmp_unserved_time(const jitsampler_thread *thread, const struct jsmp_track *track)
{
    size_t served = atomic_load(&track->tick_time);
    return (uint64_t)(tick_intervals(thread) - served) * CPU_TIMER_INTERVAL;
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

/* `found` is more than a tick after a long system call. */
static int64_t pay_shared_debt(jitsampler *sampler, int64_t tick, int64_t found)
{
    const int64_t unit = CPU_TIMER_INTERVAL;
    int64_t debt = atomic_load(&sampler->shared_debt) * unit - (found - tick);
    int64_t weight = found + clamp(excess(debt, tick) / SHARED_INSTALMENTS, -tick / 2, 2 * tick);
    atomic_fetch_sub(&sampler->shared_debt, (ptrdiff_t)(weight / unit));
    return weight;
}

static int64_t pay_own_debt(struct jsmp_track *track, int64_t tick)
{
    int64_t weight = clamp(tick + excess(track->debt, tick), 0, INT64_MAX);
    track->debt -= weight;
    return weight;
}

/* Takes out of the shared debt what the samples are not paying, up to `most`. */
static int64_t write_off_shared_debt(jitsampler *sampler, int64_t tick, int64_t most)
{
    const int64_t unit = CPU_TIMER_INTERVAL;
    int64_t debt = atomic_load(&sampler->shared_debt) * unit;
    int64_t intervals = clamp(debt - TICKS_BY_CHANCE * tick, 0, most) / unit;
    atomic_fetch_sub(&sampler->shared_debt, (ptrdiff_t)intervals);
    return intervals * unit;
}

/* Of time that was `missed` beyond chance, returns the part that gets no place. */
static int64_t write_off(jitsampler *sampler, int64_t tick, int64_t missed, int64_t own_part)
{
    return clamp(missed, 0, own_part) +
           write_off_shared_debt(sampler, tick, clamp(missed - own_part, 0, INT64_MAX));
}

/* How many of so many more timer intervals are past the thread's youth. */
static size_t past_youth(const struct jsmp_track *track, size_t before, size_t more, uint64_t tick)
{
    size_t youth_left =
        atomic_load(&track->is_old) || before > youth(tick) ? 0 : youth(tick) - before;
    return more > youth_left ? more - youth_left : 0;
}

uint64_t jsmp_end_weighing(jitsampler *sampler, jitsampler_thread *thread, uint64_t unsampled)
{
    const struct jsmp_track *track = &thread->tracks[sampler->slot];
    uint64_t tick = jsmp_cpu_time_step();
    jsmp_share_debt(sampler, thread, tick);
    size_t before = atomic_load(&track->expirations);
    size_t own = past_youth(track, before, (size_t)(unsampled / CPU_TIMER_INTERVAL), tick);
    if (unsampled <= TICKS_BY_CHANCE * tick) {
        unsampled -= own * CPU_TIMER_INTERVAL;
        own = 0;
    }
    return (uint64_t)write_off(sampler, (int64_t)tick, (int64_t)unsampled,
                               (int64_t)(own * CPU_TIMER_INTERVAL));
}

/* Whether the time `ahead` of the ticks is more than chance: by itself, or after many smaller. */
static bool keeps_clear_of_ticks(struct jsmp_track *track, int64_t ahead, int64_t tick)
{
    if (ahead > TICKS_BY_CHANCE * tick)
        return true;
    int64_t limit = SURPLUS_BY_CHANCE * tick;
    track->surplus = clamp(track->surplus + ahead - tick / SURPLUS_DECAY, 0, 2 * limit);
    return ahead > 0 && track->surplus > limit;
}

struct jsmp_weights jsmp_weigh_tick(jitsampler *sampler, jitsampler_thread *thread,
                                    unsigned expirations, uint64_t period)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    const int64_t unit = CPU_TIMER_INTERVAL;
    const int64_t tick = (int64_t)jsmp_cpu_time_step();
    size_t before = atomic_fetch_add(&track->expirations, expirations);
    size_t own = past_youth(track, before, expirations, (uint64_t)tick);
    if (own < expirations)
        share_up_to(sampler, track, before + expirations - own);
    atomic_store(&track->is_old, own > 0);

    size_t tick_time = tick_intervals(thread);
    int64_t found = (int64_t)(tick_time - atomic_exchange(&track->tick_time, tick_time)) * unit;
    int64_t used = expirations * unit;
    found = clamp(found, tick, used > tick ? used : tick);
    int64_t missed = keeps_clear_of_ticks(track, used - found, tick) ? used - found : 0;
    int64_t own_time = (int64_t)own * unit;
    struct jsmp_weights weights = {.unplaced =
                                       (uint64_t)write_off(sampler, tick, missed, own_time)};
    track->debt += own_time - clamp(missed, 0, own_time);
    weights.here =
        (uint64_t)(own ? pay_own_debt(track, tick) : pay_shared_debt(sampler, tick, found));
    if (period > (uint64_t)tick) {
        track->credit += weights.here;
        weights.here = track->credit - track->credit % period;
        track->credit -= weights.here;
    }
    return weights;
}
