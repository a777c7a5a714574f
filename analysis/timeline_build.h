/* Makes a timeline of a recording's dumps and perf maps. */
#ifndef ANALYSIS_TIMELINE_BUILD_H
#define ANALYSIS_TIMELINE_BUILD_H

#include "analysis/timeline.h"

void timeline_build(struct timeline *timeline, const struct scan *scan,
                    const struct sources *sources, struct warnings *warnings);
void timeline_free(struct timeline *timeline);

#endif
