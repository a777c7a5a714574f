#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "base/number.h"

#define MOST_CPUS 32768
#define MOST_WAITERS 32u
#define TRIES_BEFORE_SLEEP 400

/* One set holds 1024 CPUs, and is refused on a machine that could have more. */
typedef cpu_set_t cpu_sets[MOST_CPUS / CPU_SETSIZE];

struct team {
    cpu_sets cpus; /* the caller's; empty if they are unknown */
    parallel_job *run;
    void *context;
    size_t count;
    atomic_size_t next_job;
    atomic_size_t next_worker;
    atomic_bool failed;
    struct error *error;
};

static void work_from(struct team *team, size_t job)
{
    size_t worker = team->next_worker++;
    struct error error;
    for (; !team->failed && job < team->count; job = team->next_job++)
        if (!team->run(team->context, worker, job, &error) && !atomic_exchange(&team->failed, true))
            *team->error = error;
}

static void *work(void *argument)
{
    struct team *team = argument;
    work_from(team, team->next_job++);
    return NULL;
}

static size_t find_cpus(struct team *team)
{
    bool is_known = sched_getaffinity(0, sizeof team->cpus, team->cpus) == 0;
    return is_known ? (size_t)CPU_COUNT_S(sizeof team->cpus, team->cpus) : 1;
}

/* The kernel often leaves a new thread on its parent's CPU for longer than the job takes. */
static void move_elsewhere(pthread_t thread, const struct team *team)
{
    cpu_sets others;
    memcpy(others, team->cpus, sizeof others);
    CPU_CLR_S((size_t)sched_getcpu(), sizeof others, others);
    if (pthread_setaffinity_np(thread, sizeof others, others) == 0)
        pthread_setaffinity_np(thread, sizeof team->cpus, team->cpus);
}

/* If a thread cannot start, the others do its share. */
static bool run_team(struct team *team, uint64_t threads_wanted, bool caller_works)
{
    pthread_t threads[MOST_WAITERS];
    size_t started = 0;
    team->next_job = caller_works;
    for (; started < threads_wanted && pthread_create(&threads[started], NULL, work, team) == 0;
         started++)
        if (caller_works)
            move_elsewhere(threads[started], team);
    if (caller_works || !started)
        work_from(team, 0);
    while (started)
        pthread_join(threads[--started], NULL);
    return !team->failed;
}

bool parallel_run(parallel_job *run, void *context, size_t count, struct error *error)
{
    struct team team = {.run = run, .context = context, .count = count, .error = error};
    uint64_t wanted = min_u64(min_u64(find_cpus(&team), PARALLEL_MAX_WORKERS), count);
    return run_team(&team, saturating_subtract(wanted, 1), true);
}

bool parallel_wait(parallel_job *run, void *context, size_t count, struct error *error)
{
    struct team team = {.run = run, .context = context, .count = count, .error = error};
    return run_team(&team, min_u64(MOST_WAITERS, count), false);
}

void parallel_lock_briefly(pthread_mutex_t *lock)
{
    for (int tries = 0; tries < TRIES_BEFORE_SLEEP; tries++)
        if (pthread_mutex_trylock(lock) == 0)
            return;
    pthread_mutex_lock(lock);
}
