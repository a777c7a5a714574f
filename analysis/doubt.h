/* With an estimated clock, nobody knows just when one function took another's place. */
#ifndef ANALYSIS_DOUBT_H
#define ANALYSIS_DOUBT_H

#include "analysis/timeline.h"

/*
 * For a function that was found by an estimated clock; `shared_layer` may be NO_INDEX. Makes the
 * verdict ambiguous if other code may have been there instead, and narrows the finding to where and
 * when that holds.
 */
void doubt_apply(const struct timeline *timeline, uint32_t process, uint32_t shared_layer,
                 uint64_t address, uint64_t time, struct finding *finding);

#endif
