/*
 * Wall-clock mode that never disturbs a wait. The ticker looks at each thread from outside.
 *
 * One that runs is owed a sample, which it takes at its CPU timer's next signal. One that waits is
 * sampled where it lies, once: until it runs again, that sample only gains weight. Time that the
 * next sample cannot speak for is stored without a place.
 */
#include "libjitsampler/core.h"
#include "libjitsampler/records.h"
#include "libjitsampler/target.h"

/* About what a process that is killed loses of a wait. */
#define UNSTORED_WAIT (25 * MILLISECOND)
#define LONG_WAIT (100 * MILLISECOND)
#define MOST_OWED (2 * SECOND)
/* A thread that used less than one part in this many of the time between two looks had no CPU. */
#define STALLED_PARTS 8u
/* Less CPU time than a scheduler gives to a thread that wants more. */
#define BRIEF_TURN (100 * MICROSECOND)
/* One turn on a CPU can show in two looks, as it starts and as it ends. */
#define LOOKS_AT_A_TURN 2u
/* Looks that find a thread running by chance are made up for by later ones, but not for ever. */
#define MOST_OVERCLAIMED ((int64_t)(16 * MILLISECOND))

static void store_wait(jitsampler *sampler, const jitsampler_thread *thread,
                       struct jsmp_track *track)
{
    struct longer_wait news = {record_header(LONGER_WAIT, sizeof news), thread->id,
                               track->wait_weight};
    if (track->wait_weight > track->stored_weight &&
        jsmp_ring_add(&sampler->ring, &news, sizeof news))
        track->stored_weight = track->wait_weight;
}

static void end_wait(jitsampler *sampler, const jitsampler_thread *thread, struct jsmp_track *track)
{
    store_wait(sampler, thread, track);
    track->unplaced_wait += track->wait_weight - track->stored_weight;
    track->wait_weight = track->stored_weight = 0;
}

static void settle_waiting_time(jitsampler *sampler, jitsampler_thread *thread)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    if (track->unplaced_wait && jsmp_sample(sampler, thread, track->unplaced_wait,
                                            &(struct jsmp_snapshot){.is_waiting = true}))
        track->unplaced_wait = 0;
}

/* A wait that ended before it was sampled is made up for only by another at the same place. */
static void begin_wait(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight,
                       const struct jsmp_snapshot *snapshot)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    if (snapshot->registers.pc != track->wait_pc || snapshot->registers.sp != track->wait_sp)
        settle_waiting_time(sampler, thread);
    track->wait_pc = snapshot->registers.pc;
    track->wait_sp = snapshot->registers.sp;
    track->unplaced_wait += weight;
    if (!jsmp_sample(sampler, thread, track->unplaced_wait, snapshot))
        return;
    track->wait_weight = track->stored_weight = track->unplaced_wait;
    track->unplaced_wait = 0;
}

/* A thread that met no tick, or that blocks our signal, ran at a place that is unknown. */
static void settle_running_time(jitsampler *sampler, jitsampler_thread *thread)
{
    jsmp_sample_nowhere(sampler, thread,
                        atomic_exchange(&thread->tracks[sampler->slot].requested, 0));
}

/*
 * A thread that is preempted goes on where it was, so its next tick places the time that it lost.
 * One that yields or naps has turns too brief to meet a tick, and may be anywhere when it does.
 */
static void expire_stalled_time(jitsampler *sampler, jitsampler_thread *thread, uint64_t used)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    if (!atomic_load(&track->requested))
        track->stalled_time = 0;
    if (used >= BRIEF_TURN || !atomic_load(&track->requested))
        track->brief_turns = 0;
    if (!used || !track->stalled_time || ++track->brief_turns <= LOOKS_AT_A_TURN)
        return;
    size_t owed = atomic_exchange(&track->requested, 0);
    size_t expired = owed < track->stalled_time ? owed : (size_t)track->stalled_time;
    atomic_fetch_add(&track->requested, owed - expired);
    track->stalled_time = 0;
    jsmp_sample_nowhere(sampler, thread, expired);
}

/* The CPU clock tells how much of that time was still part of the wait. Returns the rest. */
static uint64_t divide_unseen_time(struct jsmp_track *track, uint64_t cpu_time)
{
    uint64_t used = cpu_time > track->cpu_time ? cpu_time - track->cpu_time : 0;
    uint64_t ran = used < track->unseen_time ? used : track->unseen_time;
    if (ran)
        atomic_fetch_add(&track->requested, (size_t)ran);
    track->wait_weight += track->unseen_time - ran;
    track->unseen_time = 0;
    return ran;
}

/*
 * A thread that has been woken, and has no CPU yet, is still in its wait and not where its next
 * tick will find it. If it has slept lately, and is in no call that we know, it may just as well
 * have been preempted, so its place is unknown.
 */
static bool settle_waking(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight,
                          struct jsmp_snapshot *snapshot)
{
    snapshot->is_ready = true;
    bool is_in_call = jsmp_watcher->find_call(thread, &snapshot->registers);
    if (!is_in_call && !thread->tracks[sampler->slot].may_be_waking)
        return false;
    if (!is_in_call || !jsmp_sample(sampler, thread, weight, snapshot))
        jsmp_sample_nowhere(sampler, thread, weight);
    return true;
}

static void count_sleeps(jitsampler_thread *thread, struct jsmp_track *track)
{
    uint64_t sleeps = jsmp_watcher->count_sleeps(thread);
    track->may_be_waking = sleeps != track->sleeps;
    track->sleeps = sleeps;
}

static void owe_running_time(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight,
                             uint64_t stalled)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    track->unclaimed_cpu -= (int64_t)weight;
    if (track->unclaimed_cpu < -MOST_OVERCLAIMED)
        track->unclaimed_cpu = -MOST_OVERCLAIMED;
    if (atomic_load(&track->requested) + weight <= MOST_OWED) {
        atomic_fetch_add(&track->requested, (size_t)weight);
        track->stalled_time += stalled;
    } else {
        settle_running_time(sampler, thread);
        jsmp_sample_nowhere(sampler, thread, weight);
    }
}

void jsmp_watch(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight, bool has_turn)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    if (jsmp_is_too_early())
        return;
    if (!has_turn && track->wait_weight >= LONG_WAIT &&
        track->unseen_time + weight < UNSTORED_WAIT) {
        track->unseen_time += weight;
        return;
    }
    uint64_t cpu_time = jsmp_target_cpu_time(thread);
    uint64_t claimed = divide_unseen_time(track, cpu_time);
    if (track->wait_weight && cpu_time == track->cpu_time) {
        track->wait_weight += weight;
        if (track->wait_weight - track->stored_weight >= UNSTORED_WAIT)
            store_wait(sampler, thread, track);
        return;
    }
    end_wait(sampler, thread, track);
    uint64_t used = cpu_time - track->cpu_time;
    track->cpu_time = cpu_time;
    track->unclaimed_cpu += (int64_t)(used - claimed < weight ? used - claimed : weight);
    /* Bursts that fall between looks, as when the ticker needs their CPU, show only on the clock.
     */
    bool has_run = track->unclaimed_cpu >= (int64_t)weight;
    struct jsmp_snapshot snapshot = {.is_waiting = true, .cpu_time = cpu_time};
    bool is_off_cpu = !has_run && jsmp_target_cpu_time(thread) == cpu_time;
    bool is_waiting = is_off_cpu && jsmp_watcher->find_wait(thread, &snapshot.registers);
    expire_stalled_time(sampler, thread, used);
    if (is_waiting)
        begin_wait(sampler, thread, weight, &snapshot);
    if (is_off_cpu && used)
        count_sleeps(thread, track);
    if (is_waiting || (is_off_cpu && settle_waking(sampler, thread, weight, &snapshot)))
        return;
    /* A look can itself make a scheduler switch, so that it finds the thread running too often. */
    bool is_overclaimed = track->unclaimed_cpu < -MOST_OVERCLAIMED / 2;
    bool is_stalled = (is_off_cpu || is_overclaimed) && used < weight / STALLED_PARTS;
    owe_running_time(sampler, thread, weight, is_stalled ? weight - used : 0);
}

void jsmp_end_watch(jitsampler *sampler, jitsampler_thread *thread, uint64_t unseen)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    if (track->wait_weight)
        track->unseen_time += unseen;
    else if (!jsmp_is_too_early())
        atomic_fetch_add(&track->requested, (size_t)unseen);
    divide_unseen_time(track, jsmp_target_cpu_time(thread));
    end_wait(sampler, thread, track);
    settle_waiting_time(sampler, thread);
    track->unplaced_wait = 0;
    settle_running_time(sampler, thread);
}
