/* Takes notes of reused memory to `record`, also from a process that can no longer open a file. */
#ifndef AGENTS_COLLECTOR_REUSE_NOTES_H
#define AGENTS_COLLECTOR_REUSE_NOTES_H

#include <stddef.h>

#include "agents/collector/settings.h"

/* To be called early, from any thread. It keeps errno. */
void reuse_notes_prepare(void);
void reuse_notes_add(const struct reused_memory *notes, size_t count);
/* For a process whose log is incomplete from now on. */
void reuse_notes_end_names(void);

#endif
