/* The descendants of a process that no pid of its container has been matched with yet. */
#ifndef ANALYSIS_CHILD_POOL_H
#define ANALYSIS_CHILD_POOL_H

#include "analysis/processes.h"

/* All zeros is a pool that has not been filled. */
struct child_pool {
    const struct processes *processes;
    struct family family;
    size_t leaves;  /* a power of two */
    uint64_t *ends; /* a tree of the latest end below each node; 0 for a child that is taken */
};

void child_pool_fill(struct child_pool *pool, const struct processes *processes, uint32_t parent);
void child_pool_free(struct child_pool *pool);

/* The child that lived at some time between these two, if there is just one; or NO_INDEX. */
uint32_t child_pool_only(struct child_pool *pool, uint64_t from, uint64_t to);
/* Whether this process is in the pool, and lived at some time between these two. */
bool child_pool_holds(const struct child_pool *pool, uint32_t process, uint64_t from, uint64_t to);
void child_pool_take(struct child_pool *pool, uint32_t process);

#endif
