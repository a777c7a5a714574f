/* When a sample first held an address in a mapping, as its leaf or as a caller. */
#ifndef ANALYSIS_FIRST_REACH_H
#define ANALYSIS_FIRST_REACH_H

#include "analysis/scan.h"

#define NEVER_REACHED UINT64_MAX

/*
 * Fills `times`, by mapping, for the mappings of the files that `is_asked` marks. It makes a pass
 * over the recording only if there are any.
 */
bool first_reach_find(const struct scan *scan, const bool *is_asked, uint64_t *times,
                      struct error *error);

#endif
