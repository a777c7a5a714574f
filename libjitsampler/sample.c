/* Takes a sample of an interrupted thread. Nothing here locks, allocates or waits. */
#include <string.h>

#include "libjitsampler/core.h"
#include "libjitsampler/recorder.h"
#include "libjitsampler/records.h"
#include "libjitsampler/target.h"

#define NAME_CHECK_INTERVAL 64u
#define EARLY_NAME_CHECKS 16u

const struct jsmp_supervisor *jsmp_supervisor;
const struct jsmp_watcher *jsmp_watcher;
uint64_t jsmp_not_before;

/* Threads mostly name themselves early, so the checks start dense. */
static void follow_name(jitsampler_thread *thread)
{
    bool is_own = thread == jsmp_current_thread();
    if (thread->name_is_fixed || (!is_own && !jsmp_watcher))
        return;
    unsigned count = thread->sample_count++;
    bool due = count % NAME_CHECK_INTERVAL == 0 || count <= EARLY_NAME_CHECKS;
    char name[THREAD_NAME_SIZE] = "";
    if (!due ||
        !(is_own ? jsmp_target_recheck_name(name) : jsmp_watcher->read_name(thread, name)) ||
        memcmp(name, thread->name, sizeof name) == 0)
        return;
    memcpy(thread->name, name, sizeof name);
    for (unsigned slot = 0; slot < JITSAMPLER_MAX_SAMPLERS; slot++)
        thread->tracks[slot].renamed = true;
}

bool jsmp_announce_start(jitsampler *sampler, jitsampler_thread *thread, uint64_t time)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    if (track->announced_to == sampler->serial)
        return true;
    struct trailer who = {sampler->process_id, thread->id, time};
    struct task_record start = task_record(PERFDATA_FORK, who, who.pid);
    if (who.tid != who.pid && !jsmp_ring_add(&sampler->ring, &start, sizeof start))
        return false;
    track->announced_to = sampler->serial;
    track->renamed = thread->name[0] != 0;
    return true;
}

/* As a rule, a thread enters the file with its first sample, so one that never runs costs nothing.
 */
static bool announce(jitsampler *sampler, jitsampler_thread *thread, uint64_t time)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    if (!jsmp_announce_start(sampler, thread, time))
        return false;
    if (track->renamed) {
        struct comm_record comm =
            comm_record((struct trailer){sampler->process_id, thread->id, time});
        memcpy(comm.name, thread->name, sizeof comm.name);
        track->renamed = !jsmp_ring_add(&sampler->ring, &comm, sizeof comm);
    }
    return true;
}

/* To perf, the main thread's exit is the end of the process's mappings. */
void jsmp_announce_exit(jitsampler *sampler, jitsampler_thread *thread)
{
    struct trailer who = {sampler->process_id, thread->id, jsmp_now()};
    struct task_record end = task_record(PERFDATA_EXIT, who, who.pid);
    if (thread->tracks[sampler->slot].announced_to == sampler->serial && who.tid != who.pid)
        jsmp_ring_add(&sampler->ring, &end, sizeof end);
}

static bool choose_registers(const jitsampler_thread *thread,
                             const struct jitsampler_registers *of_cpu,
                             struct jitsampler_registers *chosen)
{
    if (of_cpu)
        *chosen = *of_cpu;
    if (!thread->options.read_registers)
        return of_cpu != NULL;
    if (thread->options.read_registers(thread->options.data, chosen) == 0)
        return true;
    *chosen = (struct jitsampler_registers){0};
    return false;
}

static size_t walk(jitsampler_thread *thread, const struct jitsampler_registers *registers,
                   size_t capacity)
{
    if (!thread->options.walk_stack)
        return jitsampler_walk_frame_pointers(thread, registers, thread->frames, capacity);
    size_t count =
        thread->options.walk_stack(thread->options.data, registers, thread->frames, capacity);
    if (count == 0)
        thread->frames[count++] = registers->pc; /* or perf would show the sample nowhere */
    return count < capacity ? count : capacity;
}

static bool wants_frames(const jitsampler *sampler, const jitsampler_thread *thread)
{
    if (sampler->flags & JITSAMPLER_COPY_STACKS)
        return thread->options.walk_stack || thread->options.on_sample;
    return !(sampler->flags & JITSAMPLER_NO_STACKS);
}

static uint32_t state_of(const jitsampler_thread *thread, const struct jsmp_snapshot *snapshot)
{
    if (snapshot->is_waiting && !snapshot->is_ready)
        return PERFDATA_STATE_WAITING;
    uint32_t state = atomic_load_explicit(&thread->state, memory_order_relaxed);
    return snapshot->is_unseen && state & STATE_WAS_SET ? STATE_UNKNOWN : state & ~STATE_WAS_SET;
}

static void call_back(const jitsampler *sampler, const jitsampler_thread *thread,
                      struct jitsampler_sample sample)
{
    if (sample.frame_count > sampler->max_callback_frames)
        sample.frame_count = sampler->max_callback_frames;
    thread->options.on_sample(thread->options.data, &sample);
}

static bool take(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight,
                 const struct jsmp_snapshot *snapshot)
{
    struct jitsampler_sample sample = {
        .struct_size = sizeof sample,
        .sampler = sampler,
        .time = jsmp_now(),
        .weight = weight,
        .thread_id = thread->id,
        .state = state_of(thread, snapshot),
        .frames = thread->frames,
    };
    const struct jitsampler_registers *of_cpu = &snapshot->registers;
    thread->interrupted_sp = (uintptr_t)of_cpu->sp;
    bool readable =
        !snapshot->is_unseen &&
        choose_registers(thread, of_cpu->pc || of_cpu->sp ? of_cpu : NULL, &sample.registers);
    if (readable && wants_frames(sampler, thread))
        sample.frame_count = walk(thread, &sample.registers, sampler->max_frames);
    if (thread->options.on_sample && !snapshot->is_unseen)
        call_back(sampler, thread, sample);
    if (sampler->recorder)
        follow_name(thread);
    bool stored = !sampler->recorder ||
                  (announce(sampler, thread, sample.time) &&
                   jsmp_store_sample(sampler, thread, &sample, readable ? snapshot : NULL));
    thread->interrupted_sp = 0;
    if (!stored || sample.state == STATE_UNKNOWN)
        return stored;
    atomic_fetch_add(&sampler->by_state[sample.state], 1);
    if (!readable)
        atomic_fetch_add(&sampler->without_registers, 1);
    return true;
}

bool jsmp_sample(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight,
                 const struct jsmp_snapshot *snapshot)
{
    if (jsmp_is_too_early())
        return true;
    bool taken = false;
    if (!atomic_flag_test_and_set(&thread->busy)) {
        taken = take(sampler, thread, weight, snapshot);
        atomic_flag_clear(&thread->busy);
    }
    if (!taken && !snapshot->is_waiting)
        atomic_fetch_add(&sampler->lost, 1);
    return taken;
}

void jsmp_sample_nowhere(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight)
{
    if (weight)
        jsmp_sample(sampler, thread, weight, &(struct jsmp_snapshot){.is_unseen = true});
}

struct jsmp_slot jsmp_slots[JITSAMPLER_MAX_SAMPLERS];

static jitsampler *enter(unsigned slot)
{
    atomic_fetch_add(&jsmp_slots[slot].visitors, 1);
    return atomic_load(&jsmp_slots[slot].sampler);
}

static void leave(unsigned slot)
{
    atomic_fetch_sub(&jsmp_slots[slot].visitors, 1);
}

/* With callbacks slower than the period, the thread would do nothing but be sampled. */
static void sample_with_rests(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight,
                              const struct jsmp_snapshot *snapshot)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    uint64_t period = atomic_load(&sampler->period);
    uint64_t start = jsmp_now();
    if (period && start < track->rest_until) {
        atomic_fetch_add(&sampler->lost, 1);
        return;
    }
    jsmp_sample(sampler, thread, weight, snapshot);
    uint64_t end = jsmp_now();
    bool slow = end - start > period / 2;
    /* A single slow sample only means that the thread lost its CPU meanwhile. */
    track->rest_until = slow && track->was_slow ? end + period / 2 : 0;
    track->was_slow = slow;
}

void jsmp_serve_requests(jitsampler_thread *thread, const struct jsmp_snapshot *snapshot)
{
    for (unsigned slot = 0; slot < JITSAMPLER_MAX_SAMPLERS; slot++) {
        atomic_size_t *requested = &thread->tracks[slot].requested;
        if (!atomic_load(requested))
            continue;
        jitsampler *sampler = enter(slot);
        size_t weight = atomic_exchange(requested, 0);
        if (sampler && weight)
            sample_with_rests(sampler, thread, weight, snapshot);
        leave(slot);
    }
}

void jsmp_serve_timer(jitsampler_thread *thread, unsigned slot, unsigned expirations,
                      const struct jsmp_snapshot *snapshot)
{
    struct jsmp_track *track = &thread->tracks[slot];
    jitsampler *sampler = enter(slot);
    uint64_t period = sampler ? atomic_load(&sampler->period) : 0;
    /* A watched thread's timer only brings it here, to serve what watch.c has requested. */
    bool is_watched = period && jsmp_watcher && sampler->flags & JITSAMPLER_WALL_CLOCK;
    if (period && !is_watched && atomic_load(&track->has_timer)) {
        struct jsmp_weights weights = {.here = period * expirations};
        if (!(sampler->flags & JITSAMPLER_WALL_CLOCK))
            weights = jsmp_weigh_tick(sampler, thread, expirations, period);
        jsmp_sample_nowhere(sampler, thread, weights.unplaced);
        if (weights.here)
            sample_with_rests(sampler, thread, weights.here, snapshot);
    }
    leave(slot);
}
