/* The memory that the program has made executable. Nothing here calls malloc(). */
#ifndef AGENTS_GDB_REGIONS_H
#define AGENTS_GDB_REGIONS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define MOST_REGIONS 65536u /* Linux gives a process fewer mappings, by default */
#define FEW_REGIONS 1024u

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

/* Room for the most is mapped only when needed, since it counts towards the program's limits. */
struct regions {
    atomic_size_t count;
    struct region *many;
    struct region few[FEW_REGIONS];
};

extern struct regions executable_regions;

/* They are ascending and apart. */
static inline struct region *regions_list(struct regions *table)
{
    return table->many ? table->many : table->few;
}

/* Whether any one change would fit. It grows the table if it can. */
bool regions_have_room(struct regions *table);

void regions_add(struct regions *table, struct region region);
void regions_remove(struct regions *table, struct range range);
/* Gives the first that overlaps `range`. */
bool regions_find(struct regions *table, struct range range, struct region *found);

/* For fork(). One lock serves all tables. */
void regions_lock(void);
void regions_unlock(void);

#endif
