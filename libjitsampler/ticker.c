/*
 * Decides when each thread is sampled. Where the system has no timer that is good enough, one
 * thread of ours wakes every period and interrupts those that are due.
 *
 * In CPU-time mode a thread runs up a debt as its CPU clock advances, and a sample pays it off.
 * It is interrupted only while it runs, so a sleeper is neither woken nor charged.
 */
#include <errno.h>

#include "libjitsampler/core.h"
#include "libjitsampler/recorder.h"
#include "libjitsampler/target.h"

/* Periods of debt that are carried. The rest adds to the next sample's weight. */
#define CARRIED_PERIODS 4
/* Above this many threads, the idle ones take turns at having their clocks read. */
#define IDLE_CHECKS_PER_TICK 64u
#define IDLE_AFTER (20 * MILLISECOND)
/* A request this old is not on its way: the thread has blocked our signal. */
#define STUCK_PERIODS 8u
#define SHARING_GAP (50 * MILLISECOND)
#define SHARING_GAP_PER_THREAD (100 * MICROSECOND)
#define MAX_REQUESTED (2 * SECOND)

jitsampler_thread *jsmp_threads;

static struct {
    struct jsmp_worker *worker;
    struct jsmp_event *wake;
    struct jsmp_event *started;
    bool stopping;
    uint32_t random;
} ticker;

void jsmp_request_sample(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight)
{
    atomic_size_t *requested = &thread->tracks[sampler->slot].requested;
    if (weight > MAX_REQUESTED)
        weight = MAX_REQUESTED;
    if (atomic_load(requested) + weight > MAX_REQUESTED)
        atomic_fetch_add(&sampler->lost, 1);
    else
        atomic_fetch_add(requested, (size_t)weight);
    if (!jsmp_target_interrupt(thread) && atomic_exchange(requested, 0))
        atomic_fetch_add(&sampler->lost, 1);
}

static void charge_cpu_time(jitsampler *sampler, jitsampler_thread *thread, int64_t period,
                            uint64_t now)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    uint64_t cpu_time = jsmp_target_cpu_time(thread);
    if (cpu_time > track->cpu_time) {
        track->debt += (int64_t)(cpu_time - track->cpu_time);
        track->cpu_time = cpu_time;
        track->last_progress = now;
    }
    uint64_t slack = 2 * jsmp_cpu_time_step();
    if (track->debt < period / 2 || now - track->last_progress > slack ||
        !jsmp_target_is_running(thread, cpu_time))
        return;
    int64_t excess = track->debt - period - CARRIED_PERIODS * period - (int64_t)slack;
    int64_t weight = period + (excess > 0 ? excess : 0);
    track->debt -= weight;
    jsmp_request_sample(sampler, thread, (uint64_t)weight);
}

/* From 3/4 to 5/4 of the period, so as not to fall in step with something that the program does. */
static uint64_t vary(uint64_t period)
{
    ticker.random = ticker.random * 1664525u + 1013904223u;
    return period - period / 4 + (period / 2 * (ticker.random >> 16) >> 16);
}

/* The drift turns back at half a period, or the weights would stray ever further from the clock. */
static uint64_t next_interval(jitsampler *sampler, uint64_t period)
{
    int64_t half = (int64_t)period / 2;
    int64_t before = sampler->drift < -half || sampler->drift > half ? 0 : sampler->drift;
    int64_t drift = before + (int64_t)vary(period) - (int64_t)period;
    sampler->drift = drift > half ? 2 * half - drift : drift < -half ? -2 * half - drift : drift;
    return (uint64_t)((int64_t)period + sampler->drift - before);
}

/* What a tick would stand for, if it came now. */
static uint64_t time_due(const jitsampler *sampler, uint64_t period, uint64_t now)
{
    return period && now >= sampler->next_tick ? (1 + (now - sampler->next_tick) / period) * period
                                               : 0;
}

static void tick(jitsampler *sampler, uint64_t now)
{
    uint64_t period = atomic_load(&sampler->period);
    bool wall_clock = sampler->flags & JITSAMPLER_WALL_CLOCK;
    uint64_t due = time_due(sampler, period, now);
    size_t stride = 1 + sampler->ticked_threads / IDLE_CHECKS_PER_TICK;
    size_t turn = sampler->tick_count++;
    for (jitsampler_thread *thread = jsmp_threads; thread; thread = thread->next) {
        const struct jsmp_track *track = &thread->tracks[sampler->slot];
        if (!track->ticked)
            continue;
        if (track->is_watched)
            jsmp_watch(sampler, thread, due, turn++ % stride == 0);
        else if (wall_clock)
            jsmp_request_sample(sampler, thread, due);
        else if (turn++ % stride == 0 || now - track->last_progress < IDLE_AFTER)
            charge_cpu_time(sampler, thread, (int64_t)period, now);
    }
    sampler->next_tick += due - period + next_interval(sampler, period);
}

/* A thread that meets no tick cannot tell of its own debt. */
static void share_debts(jitsampler *sampler, uint64_t now)
{
    uint64_t step = jsmp_cpu_time_step();
    uint64_t gap = 0;
    for (jitsampler_thread *thread = jsmp_threads; thread; thread = thread->next)
        if (atomic_load(&thread->tracks[sampler->slot].has_timer)) {
            jsmp_share_debt(sampler, thread, step);
            gap += SHARING_GAP_PER_THREAD;
        }
    sampler->next_sharing = gap ? now + SHARING_GAP + gap : 0;
}

/* Returns when to come back. There is always a pause, so that others get the registry lock. */
static uint64_t tick_all(void)
{
    uint64_t next = NEVER;
    uint64_t start = jsmp_now();
    for (unsigned slot = 0; slot < JITSAMPLER_MAX_SAMPLERS; slot++) {
        jitsampler *sampler = atomic_load(&jsmp_slots[slot].sampler);
        if (sampler && sampler->next_sharing && sampler->next_sharing <= start)
            share_debts(sampler, start);
        if (sampler && sampler->next_sharing && sampler->next_sharing < next)
            next = sampler->next_sharing;
        if (!sampler || !sampler->ticked_threads)
            continue;
        if (sampler->next_tick <= start)
            tick(sampler, start);
        if (sampler->next_tick < next)
            next = sampler->next_tick;
    }
    uint64_t end = jsmp_now();
    uint64_t earliest = end + (end - start) / 4;
    return next > earliest ? next : earliest;
}

static void run_ticker(void *unused)
{
    (void)unused;
    jsmp_worker_settle_in("jitsampler-tick", true);
    jsmp_event_set(ticker.started);
    jsmp_lock(LOCK_REGISTRY);
    while (!ticker.stopping) {
        uint64_t next = tick_all();
        jsmp_unlock(LOCK_REGISTRY);
        jsmp_event_wait(ticker.wake, next);
        jsmp_lock(LOCK_REGISTRY);
    }
    jsmp_unlock(LOCK_REGISTRY);
}

void jsmp_ticker_forget(void)
{
    ticker.worker = NULL;
    ticker.wake = NULL;
    ticker.started = NULL;
}

static void free_ticker(void)
{
    jsmp_event_destroy(ticker.wake);
    jsmp_event_destroy(ticker.started);
    jsmp_ticker_forget();
}

int jsmp_ticker_start(void)
{
    ticker.stopping = false;
    ticker.random = (uint32_t)jsmp_now();
    ticker.wake = jsmp_event_create();
    ticker.started = jsmp_event_create();
    int result = ticker.wake && ticker.started ? jsmp_worker_start(&ticker.worker, run_ticker, NULL)
                                               : -ENOMEM;
    if (result)
        free_ticker();
    else
        jsmp_event_wait(ticker.started, NEVER);
    return result;
}

void jsmp_ticker_stop(void)
{
    jsmp_lock(LOCK_REGISTRY);
    ticker.stopping = true;
    jsmp_unlock(LOCK_REGISTRY);
    jsmp_event_set(ticker.wake);
    jsmp_worker_join(ticker.worker);
    free_ticker();
}

void jsmp_schedule(jitsampler *sampler, jitsampler_thread *thread)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    uint64_t period = atomic_load(&sampler->period);
    if (!period)
        return;
    /* It must hear of a thread that gets no sample too, since other threads' samples count for it.
     */
    if (jsmp_supervisor)
        jsmp_announce_start(sampler, thread, jsmp_now());
    /* A head start at random gives a thread that lives for less than a period its fair chance. */
    int64_t head_start = 2 * ((int64_t)vary(period) - (int64_t)period);
    jsmp_begin_weighing(thread, track);
    track->credit = (uint64_t)((int64_t)period / 2 + head_start);
    atomic_store(&track->has_timer, true);
    bool wall_clock = sampler->flags & JITSAMPLER_WALL_CLOCK;
    track->is_watched = wall_clock && jsmp_watcher;
    bool has_timer =
        jsmp_target_start_timer(thread, sampler->slot, wall_clock && !track->is_watched, period);
    if (has_timer && !track->is_watched) {
        if (!wall_clock && !sampler->next_sharing) {
            sampler->next_sharing = jsmp_now() + SHARING_GAP;
            jsmp_event_set(ticker.wake);
        }
        return;
    }
    atomic_store(&track->has_timer, has_timer);
    track->ticked = true;
    track->last_progress = jsmp_now();
    track->debt = head_start;
    if (sampler->ticked_threads++ == 0) {
        sampler->next_tick = track->last_progress + vary(period) / 2;
        jsmp_event_set(ticker.wake);
    }
}

/* The CPU time of a thread that blocks our signal, or that could not be interrupted safely. */
static uint64_t unsampled_cpu_time(const jitsampler_thread *thread, const struct jsmp_track *track)
{
    uint64_t cpu_time = jsmp_target_cpu_time(thread);
    if (cpu_time < track->cpu_time)
        return 0;
    if (track->ticked)
        return cpu_time - track->cpu_time + (uint64_t)(track->debt > 0 ? track->debt : 0);
    size_t due = (size_t)((cpu_time - track->cpu_time) / CPU_TIMER_INTERVAL);
    ptrdiff_t missing = (ptrdiff_t)(due - atomic_load(&track->expirations));
    return missing > 0 ? (uint64_t)missing * CPU_TIMER_INTERVAL : 0;
}

void jsmp_unschedule(jitsampler *sampler, jitsampler_thread *thread)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    size_t period = atomic_load(&sampler->period);
    bool had_timer = atomic_exchange(&track->has_timer, false);
    if (had_timer)
        jsmp_target_stop_timer(thread, sampler->slot);
    if ((had_timer || track->ticked) && !(sampler->flags & JITSAMPLER_WALL_CLOCK)) {
        uint64_t spacing = period > jsmp_cpu_time_step() ? period : jsmp_cpu_time_step();
        uint64_t unsampled = unsampled_cpu_time(thread, track);
        uint64_t refused = had_timer ? jsmp_unserved_time(thread, track) : unsampled;
        if (refused / spacing >= STUCK_PERIODS)
            atomic_fetch_add(&sampler->lost, (size_t)(unsampled / spacing));
        else if (had_timer)
            jsmp_sample_nowhere(sampler, thread, jsmp_end_weighing(sampler, thread, unsampled));
    }
    if (track->ticked && track->is_watched) {
        uint64_t now = jsmp_now();
        uint64_t due = time_due(sampler, period, now);
        uint64_t age = now - track->last_progress;
        jsmp_end_watch(sampler, thread, due < age ? due : age);
    }
    if (track->ticked)
        sampler->ticked_threads--;
    track->ticked = false;
    if (period && atomic_load(&track->requested) / period >= STUCK_PERIODS)
        atomic_fetch_add(&sampler->lost, atomic_exchange(&track->requested, 0) / period);
}
