#include "analysis/child_pool.h"

#include "base/search.h"

static void set_end(struct child_pool *pool, size_t leaf, uint64_t end)
{
    size_t node = pool->leaves + leaf;
    for (pool->ends[node] = end; node /= 2;)
        pool->ends[node] = max_u64(pool->ends[2 * node], pool->ends[2 * node + 1]);
}

static const struct process *child_at(const struct child_pool *pool, size_t leaf)
{
    return &pool->processes->list.items[pool->family.members.items[leaf]];
}

static uint64_t end_of(const struct process *child)
{
    return saturating_add(min_u64(child->end, child->exit), 1);
}

void child_pool_fill(struct child_pool *pool, const struct processes *processes, uint32_t parent)
{
    *pool = (struct child_pool){processes, processes_family(processes, parent), .leaves = 1};
    while (pool->leaves < pool->family.members.count)
        pool->leaves *= 2;
    pool->ends = memory_zeroed(2 * pool->leaves, sizeof *pool->ends);
    /* The first member is the parent. */
    for (size_t leaf = 1; leaf < pool->family.members.count; leaf++)
        set_end(pool, leaf, end_of(child_at(pool, leaf)));
}

void child_pool_free(struct child_pool *pool)
{
    free(pool->family.members.items);
    free(pool->ends);
}

/* The leaf of the oldest such child, or 0. */
static size_t find_oldest(const struct child_pool *pool, uint64_t from, uint64_t to)
{
    if (pool->ends[1] <= from)
        return 0;
    size_t node = 1;
    while (node < pool->leaves)
        node = 2 * node + (pool->ends[2 * node] <= from);
    return child_at(pool, node - pool->leaves)->birth <= to ? node - pool->leaves : 0;
}

uint32_t child_pool_only(struct child_pool *pool, uint64_t from, uint64_t to)
{
    size_t oldest = find_oldest(pool, from, to);
    if (!oldest)
        return NO_INDEX;
    set_end(pool, oldest, 0);
    bool has_company = find_oldest(pool, from, to);
    set_end(pool, oldest, end_of(child_at(pool, oldest)));
    return has_company ? NO_INDEX : pool->family.members.items[oldest];
}

/* 0 if the process is no descendant. */
static size_t leaf_of(const struct child_pool *pool, uint32_t process)
{
    const uint32_t *members = pool->family.members.items;
    size_t leaf = COUNT_PASSING(pool->family.members.count, i, members[i] < process);
    return leaf < pool->family.members.count && members[leaf] == process ? leaf : 0;
}

bool child_pool_holds(const struct child_pool *pool, uint32_t process, uint64_t from, uint64_t to)
{
    size_t leaf = leaf_of(pool, process);
    return pool->ends[pool->leaves + leaf] > from && child_at(pool, leaf)->birth <= to;
}

void child_pool_take(struct child_pool *pool, uint32_t process)
{
    set_end(pool, leaf_of(pool, process), 0);
}
