/* perf's build-id cache, where perf and `perf archive` look for the files of a recording. */
#ifndef NATIVE_BUILD_ID_CACHE_H
#define NATIVE_BUILD_ID_CACHE_H

#include "analysis/build_id.h"
#include "base/files/input.h"

/* Where it keeps the file `name` for this id, or NULL. Free the result. */
char *build_id_cache_path(const struct build_id *id, const char *name);

/* False if perf's settings put it at /dev/null. */
bool build_id_cache_is_on(void);
/* Copies `input` to the file `name` of the entry for `id`, the build that was at `path`. */
bool build_id_cache_copy(const struct input *input, const char *path, const struct build_id *id,
                         const char *name, struct error *error);

/* Whether it has any file that came from this path. */
bool build_id_cache_has(const char *path);

/* For a file that is never written again, so that a hard link will do. */
bool build_id_cache_link(const char *path, const struct build_id *id, struct error *error);

#endif
