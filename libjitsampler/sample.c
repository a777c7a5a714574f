/* Takes a sample of an interrupted thread. Nothing here locks, allocates or waits. */
#include <string.h>

#include "libjitsampler/core.h"
#include "libjitsampler/cpu.h"
#include "libjitsampler/records.h"
#include "libjitsampler/target.h"

#define NAME_CHECK_INTERVAL 64u
#define REGISTERS_ABI (sizeof(void *) == 8 ? PERFDATA_REGS_ABI_64 : PERFDATA_REGS_ABI_32)

static bool enqueue(jitsampler *sampler, const void *record, size_t size)
{
    void *place = jsmp_ring_reserve(&sampler->ring, size);
    if (!place)
        return false;
    memcpy(place, record, size);
    jsmp_ring_commit(place, size);
    return true;
}

/* Threads mostly name themselves early, so the checks start dense. */
static void follow_name(jitsampler_thread *thread)
{
    if (thread != jsmp_current_thread())
        return;
    unsigned count = thread->sample_count++;
    bool due = count % NAME_CHECK_INTERVAL == 0 || (count & (count - 1)) == 0;
    char name[THREAD_NAME_SIZE] = "";
    if (thread->name_is_fixed || !due || !jsmp_target_recheck_name(name) ||
        memcmp(name, thread->name, sizeof name) == 0)
        return;
    memcpy(thread->name, name, sizeof name);
    for (unsigned slot = 0; slot < JITSAMPLER_MAX_SAMPLERS; slot++)
        thread->tracks[slot].renamed = true;
}

void jsmp_refresh_name(jitsampler_thread *thread)
{
    if (atomic_flag_test_and_set(&thread->busy))
        return;
    follow_name(thread);
    atomic_flag_clear(&thread->busy);
}

/* A thread enters the file with its first sample, so one that never runs costs nothing. */
static bool announce(jitsampler *sampler, jitsampler_thread *thread, uint64_t time)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    struct trailer who = {sampler->process_id, thread->id, time};
    if (track->announced_to != sampler->serial) {
        struct task_record start = task_record(PERFDATA_FORK, who, who.pid);
        if (who.tid != who.pid && !enqueue(sampler, &start, sizeof start))
            return false;
        track->announced_to = sampler->serial;
        track->renamed = thread->name[0] != 0;
    }
    if (track->renamed) {
        struct comm_record comm = comm_record(who);
        memcpy(comm.name, thread->name, sizeof comm.name);
        track->renamed = !enqueue(sampler, &comm, sizeof comm);
    }
    return true;
}

/* To perf, the main thread's exit is the end of the process's mappings. */
void jsmp_announce_exit(jitsampler *sampler, jitsampler_thread *thread)
{
    struct trailer who = {sampler->process_id, thread->id, jsmp_now()};
    struct task_record end = task_record(PERFDATA_EXIT, who, who.pid);
    if (thread->tracks[sampler->slot].announced_to == sampler->serial && who.tid != who.pid)
        enqueue(sampler, &end, sizeof end);
}

static bool store(jitsampler *sampler, const struct jitsampler_sample *sample, bool has_registers)
{
    bool stacks = !(sampler->flags & JITSAMPLER_NO_STACKS);
    size_t words = (stacks ? 2 + sample->frame_count : 0) + (has_registers ? 3 : 1) + 1;
    size_t size = sizeof(struct sample_record) + words * sizeof(uint64_t);
    struct sample_record *record = jsmp_ring_reserve(&sampler->ring, size);
    if (!record)
        return false;
    *record = (struct sample_record){
        .header = record_header(PERFDATA_SAMPLE, size),
        .ip = sample->registers.pc,
        .pid = sampler->process_id,
        .tid = sample->thread_id,
        .time = sample->time,
        .period = sample->weight,
    };
    uint64_t *next = (uint64_t *)(record + 1);
    if (stacks) {
        *next++ = 1 + sample->frame_count;
        *next++ = PERFDATA_CONTEXT_USER;
    }
    /* perf takes the highest values for changes of context, and drops a chain with a wrong one. */
    for (size_t i = 0; i < sample->frame_count; i++)
        *next++ = sample->frames[i] < PERFDATA_CONTEXT_MIN ? sample->frames[i] : 0;
    *next++ = has_registers ? REGISTERS_ABI : 0;
    if (has_registers) {
        next[cpu.sp_number > cpu.fp_number] = sample->registers.sp;
        next[cpu.fp_number > cpu.sp_number] = sample->registers.fp;
        next += 2;
    }
    *next = PERFDATA_VM_STATE_ID(sample->state);
    jsmp_ring_commit(record, size);
    return true;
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

static bool take(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight,
                 const struct jitsampler_registers *registers)
{
    struct jitsampler_sample sample = {
        .struct_size = sizeof sample,
        .sampler = sampler,
        .time = jsmp_now(),
        .weight = weight,
        .thread_id = thread->id,
        .state = atomic_load_explicit(&thread->state, memory_order_relaxed),
        .frames = thread->frames,
    };
    thread->interrupted_sp = registers ? (uintptr_t)registers->sp : 0;
    bool readable = choose_registers(thread, registers, &sample.registers);
    if (readable && !(sampler->flags & JITSAMPLER_NO_STACKS))
        sample.frame_count = walk(thread, &sample.registers, sampler->max_frames);
    if (thread->options.on_sample)
        thread->options.on_sample(thread->options.data, &sample);
    thread->interrupted_sp = 0;
    if (sampler->recorder) {
        follow_name(thread);
        if (!announce(sampler, thread, sample.time) ||
            !store(sampler, &sample, readable && stored_registers()))
            return false;
    }
    atomic_fetch_add(&sampler->by_state[sample.state], 1);
    if (!readable)
        atomic_fetch_add(&sampler->without_registers, 1);
    return true;
}

void jsmp_sample(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight,
                 const struct jitsampler_registers *registers)
{
    bool taken = false;
    if (!atomic_flag_test_and_set(&thread->busy)) {
        taken = take(sampler, thread, weight, registers);
        atomic_flag_clear(&thread->busy);
    }
    if (!taken)
        atomic_fetch_add(&sampler->lost, 1);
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
                              const struct jitsampler_registers *registers)
{
    struct jsmp_track *track = &thread->tracks[sampler->slot];
    uint64_t period = atomic_load(&sampler->period);
    uint64_t start = jsmp_now();
    if (period && start < track->rest_until) {
        atomic_fetch_add(&sampler->lost, 1);
        return;
    }
    jsmp_sample(sampler, thread, weight, registers);
    uint64_t end = jsmp_now();
    bool slow = end - start > period / 2;
    /* A single slow sample only means that the thread lost its CPU meanwhile. */
    track->rest_until = slow && track->was_slow ? end + period / 2 : 0;
    track->was_slow = slow;
}

void jsmp_serve_requests(jitsampler_thread *thread, const struct jitsampler_registers *registers)
{
    for (unsigned slot = 0; slot < JITSAMPLER_MAX_SAMPLERS; slot++) {
        atomic_size_t *requested = &thread->tracks[slot].requested;
        if (!atomic_load(requested))
            continue;
        jitsampler *sampler = enter(slot);
        size_t weight = atomic_exchange(requested, 0);
        if (sampler && weight)
            sample_with_rests(sampler, thread, weight, registers);
        leave(slot);
    }
}

void jsmp_serve_timer(jitsampler_thread *thread, unsigned slot, unsigned expirations,
                      const struct jitsampler_registers *registers)
{
    struct jsmp_track *track = &thread->tracks[slot];
    jitsampler *sampler = enter(slot);
    uint64_t period = sampler ? atomic_load(&sampler->period) : 0;
    if (period && atomic_load(&track->has_timer)) {
        uint64_t weight = sampler->flags & JITSAMPLER_WALL_CLOCK
                              ? period * expirations
                              : jsmp_weigh_tick(sampler, track, expirations, period);
        if (weight)
            sample_with_rests(sampler, thread, weight, registers);
    }
    leave(slot);
}
