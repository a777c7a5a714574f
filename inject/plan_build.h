/* Makes a plan of the uses. */
#ifndef INJECT_PLAN_BUILD_H
#define INJECT_PLAN_BUILD_H

#include "inject/plan.h"

/* Sets the `function` of each use that has one. */
void plan_build(struct plan *plan, struct uses *uses, const struct timeline *timeline,
                const struct plan_options *options);
void plan_free(struct plan *plan);

#endif
