/* Tells which program the collector is in. */
#ifndef AGENTS_COLLECTOR_HOST_H
#define AGENTS_COLLECTOR_HOST_H

#include <stdbool.h>
#include <stddef.h>

/* The symbol's address, or NULL. */
const void *host_exports(const char *symbol);
/* Whether the path of a loaded library has this part. */
bool host_has_library(const char *part);

/*
 * A runtime that knows an option holds its name, which tells more than a version does: builds
 * differ. This looks at up to `most` bytes of each read-only part of the file that `address` is in.
 */
bool loaded_file_holds(const void *address, const char *text, size_t most);
/* Safe after vfork(). */
bool file_holds(const char *path, const char *text);

/* Whether a word of the command line matches the pattern. */
bool command_has(const char *pattern);

#endif
