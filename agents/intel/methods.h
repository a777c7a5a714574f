/* The methods that a runtime has reported. The caller serialises all calls. */
#ifndef AGENTS_INTEL_METHODS_H
#define AGENTS_INTEL_METHODS_H

#include "agents/intel/piece.h"

/* Each returns whether the event was taken. */
bool methods_load(jitwriter *writer, unsigned id, struct intel_code code, const char *file);
bool methods_inline(jitwriter *writer, const struct intel_inline_load *load);
bool methods_update(jitwriter *writer, const void *address);
bool methods_unload(jitwriter *writer, unsigned id);

/* Logs the inlined calls that are still held back. */
void methods_flush(jitwriter *writer);

#endif
