/* Makes a timeline of a recording's dumps and perf maps. */
#ifndef INJECT_TIMELINE_BUILD_H
#define INJECT_TIMELINE_BUILD_H

#include "inject/timeline.h"

void timeline_build(struct timeline *timeline, const struct scan *scan,
                    const struct sources *sources, struct warnings *warnings);
void timeline_free(struct timeline *timeline);

#endif
