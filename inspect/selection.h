/* Which functions a user asked for. */
#ifndef INSPECT_SELECTION_H
#define INSPECT_SELECTION_H

#include "inspect/patterns.h"
#include "jitdump/dump.h"

/* All zeros selects everything. Free `patterns` when done. */
struct selection {
    const char *name_part;
    struct patterns patterns; /* any of them */
    bool by_address;
    bool by_pid;
    uint64_t address;
    uint32_t pid;
};

static inline bool selection_is_everything(const struct selection *selection)
{
    return !selection->name_part && !selection->patterns.list.count && !selection->by_address &&
           !selection->by_pid;
}

static inline bool selection_covers(const struct selection *selection, uint64_t start,
                                    uint64_t size)
{
    return !selection->by_address || selection->address == start ||
           selection->address - start < size;
}

bool selection_takes_name(const struct selection *selection, const char *name);
bool selection_takes_load(const struct selection *selection, const struct dump *dump,
                          const struct dump_load *load);

#endif
