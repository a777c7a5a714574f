/*
 * libjitwriter logs generated code to a jitdump file, so that profilers can name it.
 *
 *     jitwriter *writer;
 *     jitwriter_open(&writer, NULL);
 *     jitwriter_add(writer, "fibonacci", code, size);     before the code first runs
 *     jitwriter_close(writer);
 *
 * These rules hold for every call, unless its comment says otherwise.
 *
 * Errors     A call returns 0 or a negative errno value, and jitwriter_error() then says why. A
 *            failed call logs nothing but that earlier names end under its code. The dump stays
 *            valid and the writer stays usable. Any call may change errno itself.
 * Ownership  Arguments remain the caller's, and are not used after the call returns.
 * Threads    Any thread may call at any time, but a signal handler may not. No call is a
 *            cancellation point.
 * Off        A NULL writer is one that is switched off: calls do nothing and return 0.
 * fork()     The child may go on using the writer and its ids. Its first record starts a dump of
 *            its own, which repeats what it inherited.
 * Growth     Zero a struct that has `struct_size`, and set that to its sizeof. Later releases add
 *            fields at the end, for which zero means "as before". The other structs, which go in
 *            arrays, will never change. What only a later release knows gives -ENOTSUP.
 */
#ifndef JITWRITER_H
#define JITWRITER_H

#include <stddef.h>
#include <stdint.h>

#ifndef JITWRITER_API
#if defined(__GNUC__) && !defined(_WIN32)
#define JITWRITER_API __attribute__((visibility("default")))
#else
#define JITWRITER_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One dump, and what has been logged to it. */
typedef struct jitwriter jitwriter;

/* What waits for a profiler to switch logging on. */
typedef struct jitwriter_listener jitwriter_listener;

/* Told of the writer to use from now on, or of NULL. See jitwriter_listen(). */
typedef void jitwriter_switch(jitwriter *writer, void *context);

/* In neither mode does a killed process lose a record whose call had returned. */
enum jitwriter_mode {
    /* What $JITWRITER_MODE says ("append" or "mapped"), or else append. */
    JITWRITER_MODE_DEFAULT = 0,
    /* One write for each function. A profiler may follow the dump as it grows. */
    JITWRITER_MODE_APPEND = 1,
    /* Several times cheaper, but only for readers that come later. Code must be readable. */
    JITWRITER_MODE_MAPPED = 2
};

/* For the `flags` of struct jitwriter_options. */
enum jitwriter_flag {
    /* Stay switched off unless $JITWRITER_ENABLE is set to something other than "" or "0". */
    JITWRITER_IF_ENABLED = 1 << 0,
    /* Start as if jitwriter_pause() had been called. */
    JITWRITER_START_PAUSED = 1 << 1,
    /* Stamp records with the CPU's counter (x86, aarch64), as hardware traces need. */
    JITWRITER_COUNTER_TIME = 1 << 2,
    /* Also list the functions in /tmp/perf-PID.map, for `perf top`. Not on Windows. */
    JITWRITER_PERF_MAP = 1 << 3,
    /* Start a child's dump during fork(), so that perf can attach to one that logs nothing. */
    JITWRITER_DUMP_AT_FORK = 1 << 4
};

/* How to open a writer. Zero in any field asks for its default. */
struct jitwriter_options {
    size_t struct_size;
    /*
     * The dump is DIRECTORY/jitted-XXXXXX/jit-PID.dump. NULL: $JITDUMPDIR; without that, the
     * current directory, or the temporary one if the current one will not do.
     */
    const char *directory;
    uint64_t max_size; /* of the dump, in bytes; 0: no cap */
    uint32_t mode;     /* enum jitwriter_mode */
    uint32_t flags;    /* enum jitwriter_flag */
};

/* The code from `offset` to the next entry came from here. Of equal offsets, the last counts. */
struct jitwriter_line {
    uint32_t offset;  /* from the start of the function; may not descend */
    uint32_t line;    /* from 1; 0: this code has no source */
    uint32_t column;  /* from 1; 0: unknown */
    const char *file; /* NULL: as in the entry before */
};

/* A call that was inlined. The first in the array is site 1; site 0 is the function itself. */
struct jitwriter_inline_site {
    uint32_t parent; /* the site that made the call: a lower number than this one's */
    uint32_t call_line;
    const char *call_file;
    const char *name; /* of the callee */
};

/* Code whose innermost inlined call is `site`. Ranges ascend and do not overlap. */
struct jitwriter_inline_range {
    uint32_t offset;
    uint32_t size;
    uint32_t site;
};

/* What an instruction did to the frame. "sp" is the stack pointer after the steps before. */
enum jitwriter_step_kind {
    /*
     * The standard prologue starts at `offset`:
     *   x86-64    push rbp; mov rbp, rsp
     *   aarch64   stp x29, x30, [sp, -16]!; mov x29, sp
     *   riscv64   addi sp, sp, -16; sd ra, 8(sp); sd s0, 0(sp); addi s0, sp, 16   (4 bytes each)
     */
    JITWRITER_STEP_STANDARD_PROLOGUE = 1,
    JITWRITER_STEP_GROW = 2,          /* sp -= amount; a negative amount shrinks the frame */
    JITWRITER_STEP_SAVE = 3,          /* the caller's `reg` is now stored at sp + amount */
    JITWRITER_STEP_RESTORE = 4,       /* `reg` holds the caller's value again */
    JITWRITER_STEP_PUSH = 5,          /* GROW by 8, then SAVE `reg` at sp */
    JITWRITER_STEP_POP = 6,           /* GROW by -8, then RESTORE `reg` */
    JITWRITER_STEP_FRAME_POINTER = 7, /* reg = sp + amount; sp is free until `reg` is restored */
    JITWRITER_STEP_FRAME_GONE = 8,    /* sp and all registers are as they were on entry */
    JITWRITER_STEP_REMEMBER = 9,      /* note the frame, before an epilogue in mid-function */
    JITWRITER_STEP_RECALL = 10        /* the frame is again as last noted */
};

/* Registers have their DWARF numbers. On aarch64 and riscv64, register xN is number N. */
enum jitwriter_x86_64_register {
    JITWRITER_RAX = 0,
    JITWRITER_RDX = 1,
    JITWRITER_RCX = 2,
    JITWRITER_RBX = 3,
    JITWRITER_RSI = 4,
    JITWRITER_RDI = 5,
    JITWRITER_RBP = 6,
    JITWRITER_R8 = 8,
    JITWRITER_R9 = 9,
    JITWRITER_R10 = 10,
    JITWRITER_R11 = 11,
    JITWRITER_R12 = 12,
    JITWRITER_R13 = 13,
    JITWRITER_R14 = 14,
    JITWRITER_R15 = 15
};

/* One change to the frame. Several may share an offset. */
struct jitwriter_unwind_step {
    uint32_t offset; /* of the END of the instruction that did it; may not descend */
    uint32_t kind;   /* enum jitwriter_step_kind */
    uint32_t reg;
    int32_t amount; /* in bytes */
};

/* A function. Only `struct_size`, `name`, `code` and `size` (not 0) are required. */
struct jitwriter_function {
    size_t struct_size;
    const char *name; /* not empty */
    const void *code; /* where it runs */
    size_t size;
    const void *read_from; /* where its bytes can be read, if not at `code` */

    /* For inlined code, give the innermost file and line. */
    const struct jitwriter_line *lines;
    size_t line_count;

    const struct jitwriter_inline_site *inline_sites;
    size_t inline_site_count;
    const struct jitwriter_inline_range *inline_ranges;
    size_t inline_range_count;

    /*
     * How to unwind it, on x86-64, aarch64 and riscv64. A function that never touches the stack
     * needs one step all the same: FRAME_GONE at offset 0.
     */
    const struct jitwriter_unwind_step *unwind_steps;
    size_t unwind_step_count;

    /*
     * Or, on any CPU, ready-made .eh_frame bytes, as __register_frame() takes them. The FDEs that
     * start in the code are used; if none does, the function is logged without rules. A lone FDE
     * whose start is written as 0 is a template, and is taken to start at `code`.
     */
    const void *eh_frame;
    size_t eh_frame_size;

    /*
     * How many bytes after the code you leave empty; 0 if you pack your code. Only
     * `perf inject --jit` cares: see jitwriter_room_needed().
     */
    size_t room_after;

    /* When the code became runnable, as jitwriter_now() gave it; 0: now. */
    uint64_t timestamp;

    /*
     * The id of a function of which this is a further range, such as its cold part. The part gets
     * an id of its own, by which it can be moved or patched.
     */
    uint64_t part_of;

    /*
     * Or the id of the code at this address, if that was patched or renamed and not compiled
     * again. Describe it in full. It keeps its id, which the call gives back even if it fails.
     */
    uint64_t patches;
};

/* An ELF object in memory, as a JIT would give it to GDB. Only `timestamp` is optional. */
struct jitwriter_object {
    size_t struct_size;
    const void *bytes;
    size_t size;        /* at most 256 MiB */
    uint64_t timestamp; /* as in struct jitwriter_function */
};

/* How often one function was entered. */
struct jitwriter_entry_count {
    uint64_t address; /* of the function */
    uint64_t id;      /* 0 if it was not logged */
    uint64_t entries; /* the total so far */
};

/*
 * Creates a dump, and announces it to profilers. `options` may be NULL. The caller owns *writer
 * until jitwriter_close(). It is NULL after a failure, and when JITWRITER_IF_ENABLED finds
 * logging switched off (which returns 0), so it is always safe to use.
 *
 * -EINVAL: a bad option or $JITWRITER_MODE. -ENOTSUP: an option that this release or platform
 * lacks. -EPERM: the directory is mounted noexec. Otherwise, what the system said.
 */
JITWRITER_API int jitwriter_open(jitwriter **writer, const struct jitwriter_options *options);

/*
 * Logs a function. Call it once the bytes are final and before they first run. Code that is
 * logged over older code replaces it from then on.
 *
 * -EINVAL: a bad argument. -E2BIG: past a limit of the format. -EFAULT: unreadable code (append
 * mode). -EFBIG: past max_size or the process's file size limit. -ENOSPC, -ENOMEM and the like.
 */
JITWRITER_API int jitwriter_add(jitwriter *writer, const char *name, const void *code, size_t size);

/*
 * The same, with lines, inlined calls and unwinding data, all written as one group. Unless `id`
 * is NULL, it receives a number for jitwriter_move() and jitwriter_remove(), or 0 if nothing was
 * logged.
 *
 * Errors as for jitwriter_add(). -ENOTSUP: a field, step or CPU that this release lacks. -ENOENT:
 * `part_of` or `patches` is not the id of a function that is still there.
 */
JITWRITER_API int jitwriter_add_function(jitwriter *writer,
                                         const struct jitwriter_function *function, uint64_t *id);

/*
 * Logs each function in an object's symbol table, and the object itself, from which jitdump reads
 * lines, inlined calls and unwinding data. Call it once the code is relocated. A function lies at
 * its symbol's value, plus its section's sh_addr in an ET_REL object. Unless `id` is NULL, it
 * receives one number for jitwriter_remove(), or 0 if nothing was logged.
 *
 * No address or size needs to be true. A function is left out if its code cannot be read, is not
 * what the object holds, overlaps an earlier one's, or is larger than 16 MiB.
 *
 * -ENOEXEC: it is not a whole ELF object for this CPU, or all its functions were left out.
 * -EFAULT: `bytes` cannot be read. Otherwise as for jitwriter_add().
 */
JITWRITER_API int jitwriter_add_object(jitwriter *writer, const struct jitwriter_object *object,
                                       uint64_t *id);

/*
 * Logs source text that is in no file, such as a query. Lines refer to it by giving `name` as their
 * file. Log it before its functions; a later text of the same name holds for later functions.
 *
 * -E2BIG: more than 64 MiB. Otherwise as for jitwriter_add().
 */
JITWRITER_API int jitwriter_add_source(jitwriter *writer, const char *name, const char *text,
                                       size_t size);

/*
 * Logs that a function now runs at `code`. Call it before it runs there. An id of 0 is ignored.
 *
 * -ENOENT: this writer gave no such id, or it was removed. -EINVAL: it is an object's. Otherwise as
 * for jitwriter_add().
 */
JITWRITER_API int jitwriter_move(jitwriter *writer, uint64_t id, const void *code);

/*
 * Logs that a function with all its parts, or an object, was freed, so that whatever runs there
 * next does not get its name. Code that was logged over it in the meantime stays. An id of 0 is
 * ignored.
 *
 * -ENOENT: this writer gave no such id, or it was removed before. Otherwise as for jitwriter_add().
 */
JITWRITER_API int jitwriter_remove(jitwriter *writer, uint64_t id);

/*
 * The same, for a caller that learns late that code has gone. `time` is from jitwriter_now(), no
 * earlier than the code was logged, or 0 for now.
 */
JITWRITER_API int jitwriter_remove_since(jitwriter *writer, uint64_t id, uint64_t time);

/*
 * Logs how often functions were entered, for `jitdump stats`. A later total for a function
 * replaces an earlier one. Errors as for jitwriter_move().
 */
JITWRITER_API int jitwriter_add_entry_counts(jitwriter *writer,
                                             const struct jitwriter_entry_count *counts,
                                             size_t count);

/*
 * While paused, the dump does not grow: moves and removals wait for jitwriter_resume(), and all
 * else is dropped. Earlier names end under dropped code. Pauses do not nest. It cannot fail.
 */
JITWRITER_API int jitwriter_pause(jitwriter *writer);

/* Ends a pause, always. Returns the error of any waiting move or removal that it could not log. */
JITWRITER_API int jitwriter_resume(jitwriter *writer);

/*
 * Ends the dump and frees the writer, even if it returns an error; the records logged before are
 * safe either way. No other thread may be using the writer, or use it afterwards.
 *
 * It also reports what failed without costing a call its record, such as a line of the perf map.
 */
JITWRITER_API int jitwriter_close(jitwriter *writer);

/*
 * Lets `jitdump record -p` switch logging on later, for a runtime whose writer is off. It starts a
 * thread, which waits until root or the process's own user asks, and then calls `on_switch`:
 *
 * With a writer   Keep it, and log the existing code. Ids from an earlier writer mean nothing.
 * With NULL       Let go of the writer. The library closes it once the callback has returned.
 *
 * So the callback must take the lock under which the runtime makes and logs code. The caller owns
 * *listener until jitwriter_stop_listening(); it is NULL after a failure. The child of a fork()
 * does not listen until it calls this again, and a writer that it inherits from here is paused.
 *
 * -EINVAL: a NULL argument. -ENOTSUP: this is not Linux. Otherwise, what the system said.
 */
JITWRITER_API int jitwriter_listen(jitwriter_listener **listener, jitwriter_switch *on_switch,
                                   void *context);

/*
 * Switches logging off if it is on, ends the thread and frees the listener, which may be NULL. Do
 * not call it from the callback, or with a lock that the callback takes.
 */
JITWRITER_API void jitwriter_stop_listening(jitwriter_listener *listener);

/*
 * The `room_after` that lets stock `perf inject --jit` unwind through this function; about 100
 * bytes. It maps the unwinding data there, which would hide any neighbour. So with less room, or if
 * a logged function starts in it, the data is logged but not mapped.
 * `jitdump inject` needs no room.
 *
 * With `unwind_steps`, `code` need not be set yet. Returns 0 if the function has no unwinding data,
 * or invalid data.
 */
JITWRITER_API size_t jitwriter_room_needed(const struct jitwriter_function *function);

/* The time on the writer's clock, or 0 if it is off. Takes no lock, and cannot fail. */
JITWRITER_API uint64_t jitwriter_now(const jitwriter *writer);

/*
 * The dump's absolute path, which the writer owns and keeps until it is closed or the process
 * forks. In a child, this starts the child's dump. NULL if the writer is off, or if that failed.
 */
JITWRITER_API const char *jitwriter_path(jitwriter *writer);

/*
 * Why this thread's last failed call failed, and what to do about it; "" if none has. Never NULL.
 * The library owns the text, which lasts until the thread's next failure or its end.
 */
JITWRITER_API const char *jitwriter_error(void);

/* So that off costs one test and no call, the frequent calls are also macros, as getc() is. */
static inline int jitwriter_private_add(jitwriter *writer, const char *name, const void *code,
                                        size_t size)
{
    return writer ? jitwriter_add(writer, name, code, size) : 0;
}

static inline int jitwriter_private_add_function(jitwriter *writer,
                                                 const struct jitwriter_function *function,
                                                 uint64_t *id)
{
    if (writer)
        return jitwriter_add_function(writer, function, id);
    if (id)
        *id = 0;
    return 0;
}

static inline int jitwriter_private_move(jitwriter *writer, uint64_t id, const void *code)
{
    return writer ? jitwriter_move(writer, id, code) : 0;
}

static inline int jitwriter_private_remove(jitwriter *writer, uint64_t id)
{
    return writer ? jitwriter_remove(writer, id) : 0;
}

#define jitwriter_add(...) jitwriter_private_add(__VA_ARGS__)
#define jitwriter_add_function(...) jitwriter_private_add_function(__VA_ARGS__)
#define jitwriter_move(...) jitwriter_private_move(__VA_ARGS__)
#define jitwriter_remove(...) jitwriter_private_remove(__VA_ARGS__)

#ifdef __cplusplus
}
#endif

#endif
