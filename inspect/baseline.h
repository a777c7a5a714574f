/* A summary stored as text, for version control. docs/reference/dump-tools.md gives the format. */
#ifndef INSPECT_BASELINE_H
#define INSPECT_BASELINE_H

#include "inspect/summary.h"

#define BASELINE_VERSION 2u /* version 1 has no count of inline trees */

/* Whether a file that starts with these bytes could be one, rather than a dump. */
bool baseline_starts(const void *bytes, size_t size);

/*
 * Adds a baseline's functions to `summary`. `rules` must include those that it was saved with, and
 * only the others are applied. `path` is for messages.
 */
bool baseline_parse(const char *text, size_t size, const char *path, const struct name_rules *rules,
                    struct summary *summary, struct error *error);
void baseline_write(const struct summary *summary, const struct name_rules *rules, FILE *out);

#endif
