/* The memory that the program has made executable. Nothing here allocates. */
#ifndef AGENTS_GDB_REGIONS_H
#define AGENTS_GDB_REGIONS_H

#include <stdbool.h>
#include <stdint.h>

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

void regions_add(struct region region);
void regions_remove(struct range range);
/* Gives the first that overlaps `range`. */
bool regions_find(struct range range, struct region *found);

/* For fork(). */
void regions_lock(void);
void regions_unlock(void);

#endif
