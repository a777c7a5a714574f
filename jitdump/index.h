/* The one pass over a dump that lists its loads and moves. */
#ifndef JITDUMP_INDEX_H
#define JITDUMP_INDEX_H

#include "jitdump/dump.h"

/* The dump is mapped and its header read. Fails only past a limit. */
bool dump_index(struct dump *dump, int64_t line_bias, struct error *error);

#endif
