/*
 * A child would need a mapping record for each function that it inherited and ran. An image keeps
 * its functions at their real distances, so one record can serve many.
 */
#ifndef INJECT_INHERITED_JOIN_H
#define INJECT_INHERITED_JOIN_H

#include "inject/inherited.h"
#include "inject/plan.h"

/* Replaces the stand-ins. The uses must be sorted and planned, and be all that any sample needs. */
void inherited_join(const struct inherited *inherited, struct uses *uses, const struct plan *plan,
                    const struct timeline *timeline);

#endif
