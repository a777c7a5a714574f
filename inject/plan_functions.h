/* The first half of a plan: the functions that the uses need, each once. */
#ifndef INJECT_PLAN_FUNCTIONS_H
#define INJECT_PLAN_FUNCTIONS_H

#include "inject/plan.h"

void plan_functions(struct plan *plan, struct uses *uses, const struct timeline *timeline,
                    const struct plan_options *options);

#endif
