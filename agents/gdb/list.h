/* Keeps the dump in step with one list of registered objects. The caller serialises all calls. */
#ifndef AGENTS_GDB_LIST_H
#define AGENTS_GDB_LIST_H

#include <stddef.h>
#include <time.h>

#include "agents/gdb/regions.h"
#include "agents/monotonic.h"

/* As the chapter "JIT Compilation Interface" of GDB's manual lays them out. */
struct gdb_descriptor {
    uint32_t version, action;
    uintptr_t relevant, first;
};

struct gdb_entry {
    uintptr_t next, previous, object;
    uint64_t size;
};

/* All zeros but for `descriptor` is one that has not been read. */
struct list {
    uintptr_t descriptor;
    struct gdb_descriptor seen;
    void *by_address; /* of struct listed, for tsearch() */
    struct listed *known;
    struct retired *retired; /* no longer listed, but their code is as it was */
    size_t count;
    uint64_t walks;
    uint64_t settled_at; /* when all that is known was last seen to be listed */
    uint64_t next_whole_walk;
    size_t incomplete; /* how many objects lack code in memory that is already executable */
    bool needs_whole_walk;
};

/* What reading came upon. */
struct news {
    struct range asked; /* given by the caller */
    bool names_asked;   /* an object has its code there */
    bool has_changed;
    bool may_change_unseen;
    bool awaits_code; /* which will come with no call that we see */
    bool is_unfinished;
};

/* Unless `thoroughly`, a long list is walked to its end only now and then. */
void list_read(struct list *list, bool thoroughly, struct news *news);
/* Before that memory changes. Only unmapping it removes an object that is still listed. */
void list_drop_code(struct list *list, struct range range, bool is_unmapped);

#define CODE_CACHE_SIZE 65536u /* smaller writable code is likely a callback's trampoline */
#define SECOND 1000000000u

#endif
