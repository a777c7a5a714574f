/*
 * Tells `record` of memory that held code, was unmapped, and holds code again. The kernel reports
 * no unmapping, so whatever runs there unlogged would get the old names. One thread at a time.
 */
#ifndef AGENTS_GDB_REUSE_H
#define AGENTS_GDB_REUSE_H

#include "agents/gdb/regions.h"

/* Whether any of it was ever executable. Any thread may ask. */
bool reuse_knows(struct range range);
void reuse_before_unmapping(struct range range, uint64_t now);
void reuse_after_executable(struct region region);

#endif
