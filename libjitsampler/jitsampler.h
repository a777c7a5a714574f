/*
 * libjitsampler samples a process from the inside, and writes a perf.data file.
 *
 *     jitsampler_thread *thread;
 *     jitsampler_register_thread(&thread, NULL);          on each thread to be sampled
 *     jitsampler *sampler;
 *     jitsampler_start(&sampler, NULL);
 *     ...
 *     jitsampler_stop(sampler, NULL);                     before the dump is closed
 *
 * These rules hold for every call, unless its comment says otherwise.
 *
 * Errors     A call returns 0 or a negative errno value, and jitsampler_error() then says why.
 *            Any call may change errno itself, but for those that a handler or callback may make.
 * Ownership  Arguments remain the caller's, and are not used after the call returns.
 * Threads    Any thread may call at any time, but a signal handler or a callback may not. No call
 *            is a cancellation point.
 * Off        A NULL sampler or thread is one that is switched off: calls do nothing and return 0.
 * fork()     In the child, the calling thread stays registered and every sampler is dead:
 *            jitsampler_stop() frees it, and other calls give -ECHILD. New ones can be started.
 * Growth     Zero a struct that has `struct_size`, and set that to its sizeof. Later releases add
 *            fields at the end, for which zero means "as before". struct jitsampler_registers will
 *            never change. What only a later release knows gives -ENOTSUP.
 */
#ifndef JITSAMPLER_H
#define JITSAMPLER_H

#include <stddef.h>
#include <stdint.h>

#ifndef JITSAMPLER_API
#if defined(__GNUC__) && !defined(_WIN32)
#define JITSAMPLER_API __attribute__((visibility("default")))
#else
#define JITSAMPLER_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One recording, and its schedule. */
typedef struct jitsampler jitsampler;
/* A thread that every sampler samples. */
typedef struct jitsampler_thread jitsampler_thread;

#define JITSAMPLER_MAX_SAMPLERS 8
#define JITSAMPLER_MAX_FRAMES 1024
#define JITSAMPLER_MAX_STATES 32
#define JITSAMPLER_MIN_PERIOD 50000      /* nanoseconds: 20 kHz */
#define JITSAMPLER_MAX_PERIOD 1000000000 /* 1 Hz */
#define JITSAMPLER_ON_DEMAND UINT64_MAX  /* as a period: only jitsampler_take_sample() samples */

/* What a thread is doing. A runtime may use any number below JITSAMPLER_MAX_STATES. */
enum jitsampler_state {
    JITSAMPLER_STATE_RUNNING = 0, /* a new thread's state */
    JITSAMPLER_STATE_COMPILING = 1,
    JITSAMPLER_STATE_COLLECTING = 2,
    JITSAMPLER_STATE_EXTERNAL = 3,
    JITSAMPLER_STATE_IDLE = 4
};

/* For the `flags` of struct jitsampler_options. */
enum jitsampler_flag {
    /* Count elapsed time rather than CPU time, so that waiting threads are sampled too. */
    JITSAMPLER_WALL_CLOCK = 1 << 0,
    /* Walk no stacks. */
    JITSAMPLER_NO_STACKS = 1 << 1,
    /* Write nothing: only count, and call the threads' callbacks. */
    JITSAMPLER_NO_FILE = 1 << 2,
    /* Add to the file, which other processes with this flag may be writing too. */
    JITSAMPLER_APPEND = 1 << 3,
    /*
     * Store the registers and up to 64 KiB of the stack in place of the frames, so that a reader
     * can find callers in code that has no frame pointers. A thread's `walk_stack` still wins.
     */
    JITSAMPLER_COPY_STACKS = 1 << 4
};

/* How to start a sampler. Zero in any field asks for its default. */
struct jitsampler_options {
    size_t struct_size;
    const char *path;     /* UTF-8 on Windows; NULL: "perf.data". A file there is replaced. */
    uint64_t period;      /* in nanoseconds; 0: one millisecond */
    uint32_t flags;       /* enum jitsampler_flag */
    uint32_t max_frames;  /* of a stack; 0: JITSAMPLER_MAX_FRAMES, but 127 for on_sample */
    uint64_t buffer_size; /* for unwritten samples, 16 KiB to 1 GiB; 0: 4 MiB, or 16 for copies */
    /* Names for states 0 and up, cut to 63 bytes. A NULL entry keeps the usual name. */
    const char *const *state_names;
    size_t state_name_count;
};

struct jitsampler_registers {
    uint64_t pc;
    uint64_t sp;
    uint64_t fp;
    uint64_t link; /* the return address register, or 0 if the CPU has none */
};

/* The library fills this in. It and what it points at last only as long as the callback. */
struct jitsampler_sample {
    size_t struct_size;
    jitsampler *sampler;
    uint64_t time;   /* in nanoseconds, on libjitwriter's default clock */
    uint64_t weight; /* the nanoseconds that it stands for */
    uint32_t thread_id;
    uint32_t state;
    struct jitsampler_registers registers; /* all 0 if they could not be read */
    const uint64_t *frames;                /* the pc, then return addresses */
    size_t frame_count;
};

/*
 * The callbacks run while their thread is interrupted at any instruction: in its signal handler
 * or, on Windows and macOS, on another thread while it is suspended. They may not lock, allocate,
 * wait or use thread-local variables, and may call only jitsampler_walk_frame_pointers().
 */
struct jitsampler_thread_options {
    size_t struct_size;
    const char *name; /* cut to 15 bytes; NULL: the system's name for the thread */
    void *data;       /* for the callbacks */

    /*
     * Changes the CPU's registers (all 0 if they could not be read) into the ones to record, as a
     * simulator must. Returns 0, or anything else if there are none to give just now.
     */
    int (*read_registers)(void *data, struct jitsampler_registers *registers);

    /* Stores the pc and then return addresses, up to `capacity`, and returns how many. */
    size_t (*walk_stack)(void *data, const struct jitsampler_registers *registers, uint64_t *frames,
                         size_t capacity);

    /* It is not called for time that ran at no known place, which counts as without registers. */
    void (*on_sample)(void *data, const struct jitsampler_sample *sample);
};

/* Set `struct_size`; the library fills in the rest. */
struct jitsampler_counts {
    size_t struct_size;
    uint64_t samples;           /* the sum of by_state */
    uint64_t without_registers; /* of those */
    uint64_t lost;              /* besides those: dropped, or the thread could not be interrupted */
    uint64_t by_state[JITSAMPLER_MAX_STATES];
};

/*
 * Lets every sampler, present or future, sample the calling thread. `options` may be NULL. The
 * handle lasts until it is unregistered or the thread ends. It is NULL after a failure.
 * Where sampling uses a signal, a thread that has no signal stack gets one until it ends.
 *
 * -EEXIST: the thread is registered already. -EINVAL, -ENOTSUP: a bad or unknown option. -ENOMEM.
 */
JITSAMPLER_API int jitsampler_register_thread(jitsampler_thread **thread,
                                              const struct jitsampler_thread_options *options);

/* Afterwards no callback of the thread is running or will run. -EPERM: it is another thread's. */
JITSAMPLER_API int jitsampler_unregister_thread(jitsampler_thread *thread);

/*
 * Sets the state that the thread's samples carry, and returns the one before. It is a load and a
 * store, and a signal handler may call it. A state that is too high counts as the highest.
 */
JITSAMPLER_API uint32_t jitsampler_set_state(jitsampler_thread *thread, uint32_t state);

/*
 * Tells the default walker of a stack besides the thread's own: a fiber's or a simulator's. It
 * must stay readable until the next call; size 0 means none. Only the thread itself may call,
 * even from a signal handler.
 */
JITSAMPLER_API void jitsampler_set_stack(jitsampler_thread *thread, const void *lowest,
                                         size_t size);

/*
 * The default walker, for a `walk_stack` callback to build on. It reads only the live part of the
 * thread's stacks, so no value of the registers makes it fault. Returns how many frames it stored.
 */
JITSAMPLER_API size_t jitsampler_walk_frame_pointers(const jitsampler_thread *thread,
                                                     const struct jitsampler_registers *registers,
                                                     uint64_t *frames, size_t capacity);

/*
 * Starts sampling every registered thread. `options` may be NULL. The caller owns *sampler until
 * jitsampler_stop(). It is NULL after a failure.
 *
 * -EINVAL, -ENOTSUP: a bad or unknown option. -EBUSY: too many samplers, or one has this path.
 * Otherwise, what the system said.
 */
JITSAMPLER_API int jitsampler_start(jitsampler **sampler, const struct jitsampler_options *options);

/* Takes effect at once. JITSAMPLER_ON_DEMAND pauses the sampler. -EINVAL: out of range. */
JITSAMPLER_API int jitsampler_set_period(jitsampler *sampler, uint64_t period);

/*
 * Takes one sample of the calling thread before it returns, or of another thread as soon as that
 * can be interrupted. -ESRCH: the thread is no longer registered.
 */
JITSAMPLER_API int jitsampler_take_sample(jitsampler *sampler, jitsampler_thread *thread);

/*
 * Looks at the process's mappings and writes out the samples so far, as happens by itself twenty
 * times a second. Call it before you unload code or close a dump that may be newer than that.
 *
 * -ETIMEDOUT: not done after five seconds. Otherwise the error in writing the file, which stays
 * readable. The samples then wait in the buffer for the next attempt.
 */
JITSAMPLER_API int jitsampler_flush(jitsampler *sampler);

/* The counts so far; all 0 if the sampler is off. -EINVAL: `struct_size` is not set. */
JITSAMPLER_API int jitsampler_get_counts(const jitsampler *sampler,
                                         struct jitsampler_counts *counts);

/*
 * Completes the file and frees the sampler, even if it returns an error. Unless `counts` is NULL,
 * it receives the final counts. No other thread may be using the sampler, or use it afterwards.
 *
 * The errors are that of the last write to the file, and that of jitsampler_get_counts().
 */
JITSAMPLER_API int jitsampler_stop(jitsampler *sampler, struct jitsampler_counts *counts);

/* Why this thread's last failed call failed, as constant text; "" if none has. Never NULL. */
JITSAMPLER_API const char *jitsampler_error(void);

#ifdef __cplusplus
}
#endif

#endif
