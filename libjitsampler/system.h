/*
 * What the library needs from an operating system, apart from interrupting threads (target.h).
 * Errors are negative errno values. Internal names start with jsmp_, since a static library
 * cannot hide them from its host.
 */
#ifndef LIBJITSAMPLER_SYSTEM_H
#define LIBJITSAMPLER_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "libjitsampler/jitsampler.h"

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)
#define NEVER UINT64_MAX
#define THREAD_NAME_SIZE 16
#define HOST_NAME_SIZE 64

/* Any call that may be the first begins with this. */
int jsmp_system_init(void);
/* The part of it that the last reason needs. */
int jsmp_reasons_init(void);

/* Nanoseconds on libjitwriter's clock. A signal handler may call it. */
uint64_t jsmp_now(void);
uint32_t jsmp_process_id(void);
/* These two leave the name as it is if they cannot tell. */
void jsmp_process_name(char name[THREAD_NAME_SIZE]);
void jsmp_host_name(char name[HOST_NAME_SIZE]);
uint32_t jsmp_cpu_count(void);

/* Taken in this order. */
enum jsmp_lock {
    LOCK_LIFECYCLE, /* starting and stopping samplers */
    LOCK_REGISTRY,  /* which threads and samplers there are, and their schedules */
    LOCK_COUNT,
};
void jsmp_lock(enum jsmp_lock lock);
void jsmp_unlock(enum jsmp_lock lock);

/* The calling thread's registration, which is undone when the thread ends. */
int jsmp_set_current_thread(jitsampler_thread *thread);
jitsampler_thread *jsmp_current_thread(void);

/* The calling thread's. No _Thread_local: its first use may allocate, and abort if it cannot. */
void jsmp_set_last_reason(const char *reason);
const char *jsmp_last_reason(void);

/* Setting an event ends one wait for it, now or later. */
struct jsmp_event;
struct jsmp_event *jsmp_event_create(void);
void jsmp_event_destroy(struct jsmp_event *event);
void jsmp_event_set(struct jsmp_event *event);
/* False if the deadline came first. */
bool jsmp_event_wait(struct jsmp_event *event, uint64_t deadline);

/* A thread of our own, which takes none of the host's signals. */
struct jsmp_worker;
int jsmp_worker_start(struct jsmp_worker **worker, void (*run)(void *), void *argument);
void jsmp_worker_join(struct jsmp_worker *worker);
/* A worker calls this first. A punctual one asks to be woken on time. */
void jsmp_worker_settle_in(const char *name, bool punctual);
/* Of the ticker and the latest recorder together; 0 if the system cannot tell. */
uint64_t jsmp_workers_cpu_time(void);

/* Copies as much as is readable, and returns how much. A signal handler may call it. */
size_t jsmp_read_memory(void *to, uintptr_t from, size_t size);

/* All calls for one file come from one worker. Unless it is shared, it starts out empty. */
struct jsmp_file;
int jsmp_file_open(struct jsmp_file **file, const char *path, bool shared);
void jsmp_file_close(struct jsmp_file *file);
/* Brackets reads and writes, and gives the file's size. -EBUSY: another process has it. */
int jsmp_file_claim(struct jsmp_file *file, uint64_t *size);
void jsmp_file_release(struct jsmp_file *file);
int jsmp_file_read(struct jsmp_file *file, uint64_t offset, void *bytes, size_t size);
int jsmp_file_write(struct jsmp_file *file, uint64_t offset, const void *bytes, size_t size);

struct jsmp_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    uint64_t file_start; /* where its file's first byte is, or 0; mappings.c fills it in */
    uint64_t inode;
    uint32_t major;
    uint32_t minor;
    uint32_t protection; /* PERFDATA_PROT_* */
    bool shared;
    const char *path; /* "" for anonymous memory */
};

/* Visits, by ascending address, at least what is executable or maps a file read-only. */
typedef void jsmp_mapping_visitor(void *context, const struct jsmp_mapping *mapping);
int jsmp_scan_mappings(jsmp_mapping_visitor *visit, void *context);
/* Stores up to 20 bytes, and returns how many. */
size_t jsmp_read_build_id(uint64_t file_start, uint8_t *id);

#endif
