/*
 * Relates a dump's clock to the recording's where nothing states how. Two facts bound the relation:
 * the first record follows the marker, and no address is sampled before its first load.
 */
#ifndef ANALYSIS_SOURCES_CLOCK_ESTIMATE_H
#define ANALYSIS_SOURCES_CLOCK_ESTIMATE_H

#include "analysis/sources/sources.h"

/* Completes every clock of kind CLOCK_KIND_ESTIMATED, in one pass over the samples. */
bool clocks_estimate(struct sources *sources, const struct scan *scan, struct error *error);

#endif
