/* Expands a compressed dump into a temporary file. */
#ifndef JITDUMP_GZIP_H
#define JITDUMP_GZIP_H

#include "base/files/input.h"
#include "base/warnings.h"

bool gzip_starts_at(const struct input *input, uint64_t offset);

/* Close `expanded` with input_close(), unless this fails. `path` is for messages. */
bool gzip_expand(const struct input *input, const char *path, struct input *expanded,
                 struct warnings *warnings, struct error *error);

#endif
