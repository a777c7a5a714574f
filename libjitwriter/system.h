/*
 * What the library asks of the operating system. Failures are negative errno values, with no
 * message: the caller knows what it was trying to do.
 */
#ifndef LIBJITWRITER_SYSTEM_H
#define LIBJITWRITER_SYSTEM_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The copy-in build makes this `static`. */
#ifndef JITW_INTERNAL
#define JITW_INTERNAL
#endif

/* After a system call, the CPU mispredicts the return from each frame: 20 ns on some kernels. */
#define JITW_FRAMELESS __attribute__((always_inline)) static inline

#ifdef __MINGW32__
#include <stdio.h>
#define JITW_PRINTF __MINGW_PRINTF_FORMAT
#else
#define JITW_PRINTF printf
#endif

/* A thread that holds a lock cannot be cancelled. Every system call is made under one. */
#ifdef _WIN32
struct jitw_lock {
    void *state;
};
#define JITW_LOCK_INITIALIZER NULL
#else
#include <pthread.h>
struct jitw_lock {
    pthread_mutex_t mutex;
    int cancel_state;
};
#define JITW_LOCK_INITIALIZER PTHREAD_MUTEX_INITIALIZER, 0
#endif

JITW_INTERNAL void jitw_lock(struct jitw_lock *lock);
JITW_INTERNAL void jitw_unlock(struct jitw_lock *lock);
JITW_INTERNAL int jitw_watch_forks(void (*before)(void), void (*in_parent)(void),
                                   void (*in_child)(void));

struct jitw_thread {
    uint32_t id; /* 0 until it is needed */
    char message[1024];
};

/* Made on first use, and freed when the thread ends. NULL if there is no memory for it. */
JITW_INTERNAL struct jitw_thread *jitw_this_thread(void);
JITW_INTERNAL uint32_t jitw_thread_id(void);
JITW_INTERNAL uint32_t jitw_process_id(void);
JITW_INTERNAL uint64_t jitw_nanoseconds(void);

/* NULL if it is unset or empty, or if the process has more privileges than whoever started it. */
JITW_INTERNAL const char *jitw_environment(const char *name);
/* The caller frees *absolute. */
JITW_INTERNAL int jitw_resolve_directory(const char *directory, char **absolute);
/* The places to try, in order, when none is given. Entries may be NULL. */
#define JITW_DEFAULT_DIRECTORIES 3
JITW_INTERNAL void jitw_default_directories(const char *directories[JITW_DEFAULT_DIRECTORIES]);

struct jitw_span {
    const void *bytes;
    size_t size;
};

#define JITW_MAX_SPANS 24
#define JITW_NO_HANDLE (-1)
#define JITW_WINDOW_ALIGNMENT 65536u

/* A dump, which is open if it has a path; or the perf map, which has only a handle. */
struct jitw_file {
    char *path;
    intptr_t handle;
    intptr_t window_handle;
    void *marker;
    uint64_t device, inode;
};
#define JITW_NO_FILE ((struct jitw_file){.handle = JITW_NO_HANDLE, .window_handle = JITW_NO_HANDLE})

/* Creates jit-PID.dump in a new private subdirectory. */
JITW_INTERNAL int jitw_file_create(struct jitw_file *file, const char *directory);
/* Maps the marker, from which profilers learn of the file. It may not be empty. */
JITW_INTERNAL int jitw_file_announce(struct jitw_file *file);
/* After a failure, any part may have been written. */
JITW_INTERNAL int jitw_file_write(const struct jitw_file *file, uint64_t offset,
                                  const struct jitw_span *spans, size_t count);
JITW_INTERNAL int jitw_file_read(const struct jitw_file *file, uint64_t offset, void *bytes,
                                 size_t size);
JITW_INTERNAL int jitw_file_truncate(struct jitw_file *file, uint64_t size);
JITW_INTERNAL int jitw_file_close(struct jitw_file *file);
/* Closes the file, and removes it and its subdirectory. */
JITW_INTERNAL void jitw_file_discard(struct jitw_file *file);
/* The size to which the process may grow a file. */
JITW_INTERNAL uint64_t jitw_file_size_limit(void);

/* Call it before each window. False where a store to a written page could raise a signal. */
JITW_INTERNAL bool jitw_file_prepare_window(struct jitw_file *file);
/* Maps bytes that have been written, for writing. NULL on failure. */
JITW_INTERNAL void *jitw_file_map_window(const struct jitw_file *file, uint64_t offset,
                                         size_t size);
JITW_INTERNAL void jitw_file_unmap_window(void *window, size_t size);

/* In a new child: lets go of all but the handle, to read the parent's records through. */
JITW_INTERNAL void jitw_file_disown(struct jitw_file *file);
/* In case the host has closed the handle, and perhaps reused its number: makes it good again. */
JITW_INTERNAL int jitw_file_regain(struct jitw_file *file);

/* Copies from addresses that may not be mapped, with -EFAULT in place of a signal. */
struct jitw_copier {
    int pipe[2]; /* on Linux */
};
JITW_INTERNAL int jitw_copier_open(struct jitw_copier *copier);
JITW_INTERNAL int jitw_copy(struct jitw_copier *copier, void *to, uintptr_t from, size_t size);
JITW_INTERNAL void jitw_copier_close(struct jitw_copier *copier);

/* /tmp/perf-PID.map, which other libraries in the process may be appending to as well. */
JITW_INTERNAL int jitw_perf_map_open(struct jitw_file *map);
JITW_INTERNAL int jitw_perf_map_append(struct jitw_file *map, const void *line, size_t size);

#endif
