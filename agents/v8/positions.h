/* The lines and inlined calls of optimised code, from the tables that V8 keeps for stack traces. */
#ifndef AGENTS_V8_POSITIONS_H
#define AGENTS_V8_POSITIONS_H

#include "agents/v8/origins.h"

/* Fills in what it can of `function`, whose size must be set. positions_free() must follow. */
void positions_describe(struct origins *origins, struct heap *heap, const struct optimised *code,
                        struct jitwriter_function *function);
void positions_free(struct jitwriter_function *function);
/* The name that V8 gives to optimised code, or NULL. Free it. */
char *optimised_name(const struct optimised *code, const struct source_function *function);

#endif
