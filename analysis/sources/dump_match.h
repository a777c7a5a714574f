/* Gives each source the dump that fits it best. In containers, all dumps have the same name. */
#ifndef ANALYSIS_SOURCES_DUMP_MATCH_H
#define ANALYSIS_SOURCES_DUMP_MATCH_H

#include "analysis/sources/sources.h"

/* Settles the state of every source that is still SOURCE_MISSING. */
bool dumps_match(struct sources *sources, const struct scan *scan, struct error *error);

#endif
