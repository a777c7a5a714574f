/* The functions and scripts of one isolate: what they are called, and where their lines end. */
#ifndef AGENTS_V8_ORIGINS_H
#define AGENTS_V8_ORIGINS_H

#include <jitwriter.h>

#include "agents/v8/blocks.h"
#include "agents/v8/heap.h"

/* All zeros is one that knows nothing. */
struct origins {
    block_table names;   /* by a function's key */
    block_table scripts; /* by id */
    bool is_incomplete;  /* V8 is still reporting the existing functions */
};

struct source_script;

struct source_function {
    const char *name;                   /* "hot /srv/app.js:3:21" */
    const struct source_script *script; /* NULL if it has no file or no lines */
};

/* Notes the name that V8 gave to a function's bytecode. */
void origins_add(struct origins *origins, struct heap *heap, heap_object function,
                 const char *name);
/* What it finds lasts until the next origins_add(). */
bool origins_find(struct origins *origins, struct heap *heap, heap_object object,
                  struct source_function *function);
/* The file, line and column of an offset in the function's script. The line is 0 if unknown. */
struct jitwriter_line origins_locate(const struct source_function *function, int32_t offset);
void origins_free(struct origins *origins);

#endif
