/* What the tools say about a dump as a whole. */
#ifndef INSPECT_DESCRIBE_H
#define INSPECT_DESCRIBE_H

#include "jitdump/dump.h"

/* As far as the dump alone tells. */
bool dump_is_64_bit(const struct dump *dump);
bool dump_counts_ticks(const struct dump *dump);
/* "nanoseconds" or "ticks". */
const char *dump_time_unit(const struct dump *dump);

#endif
