/* The memory that the program has made executable. Nothing here allocates. */
#ifndef AGENTS_GDB_REGIONS_H
#define AGENTS_GDB_REGIONS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define MOST_REGIONS 65536u /* Linux gives a process fewer mappings, by default */

struct range {
    uintptr_t start, end;
};

static inline bool ranges_overlap(struct range a, struct range b)
{
    return a.start < b.end && b.start < a.end;
}

struct region {
    struct range range;
    uint64_t since;
    bool is_writable; /* so its code can change with no system call */
};

struct regions {
    atomic_size_t count;
    struct region list[MOST_REGIONS]; /* ascending and apart */
};

extern struct regions executable_regions;

void regions_add(struct regions *table, struct region region);
void regions_remove(struct regions *table, struct range range);
/* Gives the first that overlaps `range`. */
bool regions_find(struct regions *table, struct range range, struct region *found);

/* For fork(). One lock serves all tables. */
void regions_lock(void);
void regions_unlock(void);

#endif
