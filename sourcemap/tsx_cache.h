/* tsx compiles in memory, and caches each result in a file that is named by a hash. */
#ifndef SOURCEMAP_TSX_CACHE_H
#define SOURCEMAP_TSX_CACHE_H

#include "base/string_set.h"
#include "sourcemap/store.h"

struct tsx_entry {
    const char *path;
    uint64_t modified;
    uint32_t next; /* of the same source, or NO_INDEX */
};

/* Some of the cache's entries. All zeros is none. */
struct tsx_entries {
    struct string_set paths, sources;
    ARRAY(struct tsx_entry) list;
    ARRAY(uint32_t) firsts; /* by the number of the source */
};

/* Adds those that the process opened, as the collector noted them. */
void tsx_entries_add_noted(struct tsx_entries *entries, const struct store *store, uint32_t pid);
/* Adds all that are in this user's cache. */
void tsx_entries_add_cached(struct tsx_entries *entries, const struct store *store);
void tsx_entries_free(struct tsx_entries *entries);

/* An index into the list, or NO_INDEX. */
uint32_t tsx_entries_first(const struct tsx_entries *entries, const char *source);

#endif
