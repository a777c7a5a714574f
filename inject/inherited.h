/*
 * A child of a prefork server would need a mapping record for each function that it inherited and
 * ran. An image keeps its functions at their real distances, so one record can serve many.
 */
#ifndef INJECT_INHERITED_H
#define INJECT_INHERITED_H

#include "inject/plan.h"

/* The uses must be sorted and planned, and be all that any sample needs. */
void inherited_join(struct uses *uses, const struct plan *plan, const struct timeline *timeline);

#endif
