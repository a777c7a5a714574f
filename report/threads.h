/* Which of a profile's threads a sample belongs to. */
#ifndef REPORT_THREADS_H
#define REPORT_THREADS_H

#include "analysis/inventory.h"
#include "analysis/sample_walk.h"
#include "report/options.h"
#include "report/profile.h"

struct thread_key {
    uint32_t pid;
    uint32_t tid;
    /* Each is an index into the scan or the inventory, or NO_INDEX. */
    uint32_t process;
    uint32_t name;
    uint32_t state;
};

struct thread_key thread_key_of(const struct sample_walk *sample, const struct inventory *inventory,
                                bool has_states);
/* Adds its strings to the profile, but not the thread. */
struct thread thread_describe(const struct thread_key *key, const struct scan *scan,
                              const struct inventory *inventory, struct profile *profile);

static inline uint64_t *thread_key_entry(struct number_map *map, const struct thread_key *key)
{
    return number_map_at(map, (uint64_t)key->process << 32 | key->tid,
                         (uint64_t)key->name << 32 | key->state);
}

#endif
