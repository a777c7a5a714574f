/* The copies of GDB's JIT interface in this process. The caller serialises all calls. */
#ifndef AGENTS_GDB_INTERFACES_H
#define AGENTS_GDB_INTERFACES_H

#include "agents/gdb/list.h"

struct interface {
    uint64_t module; /* tells its file and where that was loaded */
    bool is_wanted;  /* the file is still loaded, and writes no dump of its own */
    struct list list;
};

struct interfaces {
    struct interface *items;
    size_t count;
};

/* Searches the files that were loaded since the last call. */
void interfaces_update(void);
struct interfaces interfaces_found(void);

#endif
