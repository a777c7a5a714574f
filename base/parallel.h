/* Shares numbered jobs among a few threads. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <pthread.h>
#include <stddef.h>

#include "base/error.h"

#define PARALLEL_MAX_WORKERS 4u

/* `worker` is below PARALLEL_MAX_WORKERS, and does one job at a time. */
typedef bool parallel_job(void *context, size_t worker, size_t job, struct error *error);

/* Runs jobs 0 to count - 1, the first on this thread, and starts no more after one has failed. */
bool parallel_run(parallel_job *run, void *context, size_t count, struct error *error);
/* The same for jobs that only wait, on more threads than there are CPUs. Ignore `worker`. */
bool parallel_wait(parallel_job *run, void *context, size_t count, struct error *error);

/* For a lock that is held for less time than it takes to sleep. */
void parallel_lock_briefly(pthread_mutex_t *lock);

#endif
