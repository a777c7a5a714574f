/* perf's build-id cache, from which `perf archive` takes the files of a recording. */
#ifndef INJECT_BUILD_ID_CACHE_H
#define INJECT_BUILD_ID_CACHE_H

#include "inject/image_store.h"

/* $PERF_BUILDID_DIR, else ~/.debug. Free the result. */
NEVER_NULL char *build_id_cache_directory(void);

/* A failure is only a warning. */
void build_id_cache_fill(const struct plan *plan, const struct image_store *store,
                         struct warnings *warnings);

#endif
