/* What the tools say about a dump as a whole. */
#ifndef INSPECT_DESCRIBE_H
#define INSPECT_DESCRIBE_H

#include "jitdump/dump.h"

/* As far as the dump alone tells. */
bool dump_is_64_bit(const struct dump *dump);
bool dump_counts_ticks(const struct dump *dump);
/* "nanoseconds" or "ticks". */
const char *dump_time_unit(const struct dump *dump);

/* The ending of a plural noun. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static inline double percent_of(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

#endif
