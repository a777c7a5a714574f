/* Brings a dump's bytes into the address space, through a temporary file if they are compressed. */
#ifndef JITDUMP_MAPPING_H
#define JITDUMP_MAPPING_H

#include "jitdump/dump.h"

#define RELEASE_STEP (2u << 20) /* how much a pass reads before it drops those pages */

/* Sets `bytes` and `size`. */
bool dump_map(struct dump *dump, const struct input *input, struct error *error);
void dump_unmap(struct dump *dump);

/* Like dump_release_pages(), for the pages between two offsets. */
void dump_release_range(const struct dump *dump, uint64_t start, uint64_t end);

#endif
