/* Which functions a user asked for. */
#ifndef INSPECT_FUNCTION_FILTER_H
#define INSPECT_FUNCTION_FILTER_H

#include "inspect/patterns.h"
#include "jitdump/dump.h"

/* All zeros selects everything. */
struct function_filter {
    const char *name_part;
    struct patterns patterns; /* any of them */
    bool by_address;
    uint64_t address;
    ARRAY(uint32_t) pids; /* any of them */
};

static inline bool filter_takes_everything(const struct function_filter *filter)
{
    return !filter->name_part && !filter->patterns.list.count && !filter->by_address &&
           !filter->pids.count;
}

static inline bool filter_covers(const struct function_filter *filter, uint64_t start,
                                 uint64_t size)
{
    return !filter->by_address || filter->address == start || filter->address - start < size;
}

bool filter_takes_pid(const struct function_filter *filter, uint32_t pid);
bool filter_takes_name(const struct function_filter *filter, const char *name);
bool filter_takes_load(const struct function_filter *filter, const struct dump *dump,
                       const struct dump_load *load);
void filter_free(struct function_filter *filter);

#endif
