/*
 * The library's parts, and what they share.
 *
 *     ticker or timer --interrupts--> thread --sample.c--> ring --recorder--> file
 *
 * Taking a sample uses only atomics, so it is safe whatever the thread was doing. They are no
 * wider than a pointer, because wider ones need a lock on some 32-bit CPUs.
 */
#ifndef LIBJITSAMPLER_CORE_H
#define LIBJITSAMPLER_CORE_H

#include <stdatomic.h>

#include "libjitsampler/ring.h"
#include "libjitsampler/system.h"

#define DEFAULT_PERIOD MILLISECOND
/* So short that a CPU timer expires at each of the kernel's ticks that finds its thread running. */
#define CPU_TIMER_INTERVAL (10 * MICROSECOND)
#define NO_INIT_REASON "cannot set up thread-local storage or fork handlers"
#define NO_WORKER_REASON "cannot start a thread; is there a limit on processes or memory?"

#define STATE_UNKNOWN JITSAMPLER_MAX_STATES /* only in a recording */
#define STATE_WAS_SET 0x100u                /* a bit in a thread's state: it may have had others */

struct jitsampler {
    unsigned slot;
    unsigned serial; /* tells it from the slot's earlier samplers */
    uint32_t process_id;
    uint32_t flags;
    uint32_t max_frames, max_callback_frames;
    char *path;            /* NULL with JITSAMPLER_NO_FILE, as is `recorder` */
    atomic_size_t period;  /* 0: on demand only */
    struct jsmp_ring ring; /* of finished perf.data records */
    struct jsmp_recorder *recorder;

    atomic_size_t by_state[JITSAMPLER_MAX_STATES];
    atomic_size_t without_registers;
    atomic_size_t lost;
    atomic_ptrdiff_t shared_debt; /* of young threads, in timer intervals */

    /* Under the registry lock. */
    size_t ticked_threads; /* those without a timer, and those that are watched */
    uint64_t next_sharing; /* of debt; 0 if no thread has had a CPU timer */
    uint64_t next_tick;
    int64_t drift; /* of that, from a whole number of periods */
    unsigned tick_count;
};

/* What a sample on demand stands for, also when there is no period. */
static inline uint64_t jsmp_nominal_period(const jitsampler *sampler)
{
    size_t period = atomic_load(&sampler->period);
    return period ? period : DEFAULT_PERIOD;
}

/* One thread as one sampler sees it. */
struct jsmp_track {
    atomic_size_t requested; /* the weight of a sample that was asked for and not yet taken */
    atomic_bool has_timer;
    atomic_size_t shared_time; /* the timer intervals that it has added to the shared debt */

    /* Under the registry lock. */
    bool ticked;
    uint64_t cpu_time;      /* as last read */
    uint64_t last_progress; /* when that last grew */

    /* The same, for a thread that is watched (watch.c). */
    bool is_watched;
    bool may_be_waking;     /* it had slept before it was last found without a CPU */
    unsigned brief_turns;   /* looks in a row at which it had run a little and met no tick */
    uint64_t wait_weight;   /* of its last sample, if it was waiting and has not run since */
    uint64_t stored_weight; /* as much of that as the ring was told */
    uint64_t unseen_time;   /* since it was last looked at */
    uint64_t unplaced_wait; /* of waits that ended before they were sampled */
    uint64_t wait_pc;       /* where those were */
    uint64_t wait_sp;
    uint64_t stalled_time; /* the part of `requested` in which it was ready but had no CPU */
    uint64_t sleeps;       /* as last counted */
    int64_t unclaimed_cpu; /* CPU time less the weight of the looks that took it for running */

    /* The same, but while there is a timer these are its handler's. */
    int64_t debt;    /* CPU time that no sample stands for yet */
    int64_t surplus; /* how far, of late, its CPU time has run ahead of the ticks that it met */
    atomic_bool is_old;
    uint64_t credit;           /* the part of the period that the kernel's ticks have covered */
    atomic_size_t expirations; /* of the timer, since `cpu_time` was read; it wraps around */
    atomic_size_t tick_time;   /* at the last of them, in timer intervals; it wraps too */

    /* For whoever holds the thread's `busy` flag. */
    unsigned announced_to; /* the serial of the sampler whose file knows the thread */
    bool renamed;
    bool was_slow;
    uint64_t rest_until;
};

struct jsmp_stack {
    atomic_uintptr_t lowest;
    atomic_size_t size;
};

/* Where a thread is, as far as that is known. */
struct jsmp_snapshot {
    struct jitsampler_registers registers; /* all 0 if they could not be read */
    const uint64_t *by_number;             /* the CPU's other registers, or NULL */
    /* A waiting thread is not interrupted. Its sample holds only if its CPU clock stays at this. */
    bool is_waiting;
    bool is_ready;  /* it waits only for a CPU, and so keeps its own state */
    bool is_unseen; /* it stands for time that has gone by, and no callback sees it */
    uint64_t cpu_time;
};

/* A call that may wait, which the preload library has seen a thread make. */
struct jsmp_call {
    struct jitsampler_registers registers;
    uintptr_t frame; /* of the library's wrapper; 0 if there is no such call */
    uintptr_t return_address;
};

struct jitsampler_thread {
    atomic_uint state;
    atomic_flag busy; /* a sample is being taken */
    struct jsmp_call call;
    uint32_t id;
    char name[THREAD_NAME_SIZE];
    bool name_is_fixed;
    unsigned sample_count;
    uintptr_t interrupted_sp; /* the CPU's own, during a sample; 0 if unknown */
    struct jsmp_stack own_stack;
    struct jsmp_stack other_stack;
    struct jitsampler_thread_options options;
    struct jsmp_target *target;
    jitsampler_thread *next;
    jitsampler_thread **link; /* what points at this one */
    struct jsmp_track tracks[JITSAMPLER_MAX_SAMPLERS];
    uint64_t frames[]; /* JITSAMPLER_MAX_FRAMES of them, as a signal stack may be small */
};

/* A sampler is not freed while its slot has visitors. */
struct jsmp_slot {
    _Atomic(jitsampler *) sampler;
    atomic_uint visitors;
};

/* Of sample.c and ticker.c, which read them. Only registry.c changes them, under its lock. */
extern struct jsmp_slot jsmp_slots[JITSAMPLER_MAX_SAMPLERS];
extern jitsampler_thread *jsmp_threads;

/* registry.c */
void jsmp_add_thread(jitsampler_thread *thread);
/* On the thread itself. Frees it. */
void jsmp_remove_thread(jitsampler_thread *thread);
/* These two need the lifecycle lock. Adding starts the sampling. */
int jsmp_add_sampler(jitsampler *sampler);
void jsmp_remove_sampler(jitsampler *sampler);
void jsmp_change_period(jitsampler *sampler, size_t period);
int jsmp_interrupt_if_registered(jitsampler *sampler, jitsampler_thread *thread);

void jsmp_before_fork(void);
void jsmp_after_fork_in_parent(void);
void jsmp_after_fork_in_child(void);

/* How this process began, which a file shared with other processes must be told once. */
struct jsmp_origin {
    bool told;
    uint32_t forked_from; /* 0: by exec */
    uint64_t fork_time;
};
extern struct jsmp_origin jsmp_origin; /* under the lifecycle lock */

/* ticker.c. The first two need the lifecycle lock, the others the registry lock. */
int jsmp_ticker_start(void);
void jsmp_ticker_stop(void);
void jsmp_ticker_forget(void);
void jsmp_schedule(jitsampler *sampler, jitsampler_thread *thread);
void jsmp_unschedule(jitsampler *sampler, jitsampler_thread *thread);
void jsmp_request_sample(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight);

/* watch.c. All under the registry lock. */

/* A way to see from outside whether a thread waits, and where. */
struct jsmp_watcher {
    bool (*find_wait)(const jitsampler_thread *thread, struct jitsampler_registers *registers);
    /* For a thread that is ready to run: false unless it is inside a call that may wait. */
    bool (*find_call)(const jitsampler_thread *thread, struct jitsampler_registers *registers);
    /* How often it has gone to sleep; 0 if that is unknown. */
    uint64_t (*count_sleeps)(const jitsampler_thread *thread);
    bool (*read_name)(const jitsampler_thread *thread, char name[THREAD_NAME_SIZE]);
};
extern const struct jsmp_watcher *jsmp_watcher; /* or NULL */

/* Samples before this time are not taken. 0 unless the preloaded library sets it, as it starts. */
extern uint64_t jsmp_not_before;
static inline bool jsmp_is_too_early(void)
{
    return jsmp_not_before && jsmp_now() < jsmp_not_before;
}

/* Unless it is its turn, a thread that has waited long is not looked at. */
void jsmp_watch(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight, bool has_turn);
/* `unseen` is the time for which the ticker is late. */
void jsmp_end_watch(jitsampler *sampler, jitsampler_thread *thread, uint64_t unseen);

/* sample.c */
void jsmp_serve_requests(jitsampler_thread *thread, const struct jsmp_snapshot *snapshot);
void jsmp_serve_timer(jitsampler_thread *thread, unsigned slot, unsigned expirations,
                      const struct jsmp_snapshot *snapshot);
/* False if there is no sample. That counts as a loss, unless the thread was waiting. */
bool jsmp_sample(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight,
                 const struct jsmp_snapshot *snapshot);
/* Time that the thread ran at some unknown place. It may be running, so no callback is called. */
void jsmp_sample_nowhere(jitsampler *sampler, jitsampler_thread *thread, uint64_t weight);
/* False if the ring is full. */
bool jsmp_announce_start(jitsampler *sampler, jitsampler_thread *thread, uint64_t time);
void jsmp_announce_exit(jitsampler *sampler, jitsampler_thread *thread);

/* store.c. Puts a sample in the ring, with a copy of the stack if it has no frames. */
bool jsmp_store_sample(jitsampler *sampler, const jitsampler_thread *thread,
                       const struct jitsampler_sample *sample,
                       const struct jsmp_snapshot *snapshot);

/* weights.c. All but the last need the registry lock. */
void jsmp_begin_weighing(const jitsampler_thread *thread, struct jsmp_track *track);
void jsmp_share_debt(jitsampler *sampler, jitsampler_thread *thread, uint64_t tick);
/* CPU time that ticks have found since the timer's last signal, as when that is blocked. */
uint64_t jsmp_unserved_time(const jitsampler_thread *thread, const struct jsmp_track *track);
/* For a timer that has stopped, `unsampled` after its last signal. Returns time without a place. */
uint64_t jsmp_end_weighing(jitsampler *sampler, jitsampler_thread *thread, uint64_t unsampled);

struct jsmp_weights {
    uint64_t here; /* 0 if no sample is due */
    uint64_t unplaced;
};
struct jsmp_weights jsmp_weigh_tick(jitsampler *sampler, jitsampler_thread *thread,
                                    unsigned expirations, uint64_t period);

/* walk.c. How many bytes from `sp` up are the live part of a known stack, and safe to read. */
size_t jsmp_live_stack_size(const jitsampler_thread *thread, uint64_t sp);
/* The registers of the caller of the function that has this frame and return address. */
struct jitsampler_registers jsmp_caller_registers(const jitsampler_thread *thread, void *frame,
                                                  void *return_address);

/* arguments.c */
/* Sets jitsampler_error(), and returns `code`. */
int jsmp_fail(int code, const char *reason);
/* Copies a caller's struct, older or newer than ours, or NULL, into a zeroed one. */
int jsmp_copy_options(void *ours, size_t our_size, const void *theirs);

/* names.c. Cuts between UTF-8 characters, and fills the rest with NULs. */
void jsmp_copy_name(char *name, size_t size, const char *text);

#endif
