/* Generated code together with its source map. */
#ifndef SOURCEMAP_SCRIPT_H
#define SOURCEMAP_SCRIPT_H

#include "base/warnings.h"
#include "sourcemap/code.h"
#include "sourcemap/map.h"
#include "sourcemap/store.h"

struct script {
    struct code code;
    struct source_map map;
    bool has_map;
    uint64_t modified; /* the later of the two */
};

/* Quick: it reads only the end of the script. */
bool script_may_have_map(const struct store *store, const char *path, struct warnings *warnings);

/* NULL if it cannot be read. A map that is broken or does not fit is left out, with a warning. */
struct script *script_read(const struct store *store, const char *path, struct warnings *warnings);
/* An entry of tsx's cache. NULL if it is none. */
struct script *script_read_compiled(const struct store *store, const char *path);
void script_free(struct script *script);

#endif
