/* How often each function was entered, as the profiler hooks last logged it. */
#ifndef INSPECT_ENTRY_COUNTS_H
#define INSPECT_ENTRY_COUNTS_H

#include "jitdump/dump.h"

struct entry_count {
    uint64_t offset; /* of the record that gave it */
    uint64_t address;
    uint64_t code_index;
    uint64_t entries;
    const struct dump_load *load; /* NULL if the function was never logged */
};

/* All zeros is an empty list. Free `list.items` when done. */
struct entry_counts {
    ARRAY(struct entry_count) list;
};

void dump_read_entry_counts(const struct dump *dump, struct entry_counts *counts);

#endif
