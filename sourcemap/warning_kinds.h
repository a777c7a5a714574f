/* Why a script's source map is not used. */
#ifndef SOURCEMAP_WARNING_KINDS_H
#define SOURCEMAP_WARNING_KINDS_H

#include "base/warnings.h"

extern const struct warning_kind warning_bad_source_map;
extern const struct warning_kind warning_stale_source_map;
extern const struct warning_kind warning_compiled_in_memory;

#endif
