/* The uses of the functions that no sample reaches. */
#ifndef INJECT_SELECTION_ALL_H
#define INJECT_SELECTION_ALL_H

#include "analysis/analysis.h"
#include "inject/uses.h"

void selection_add_all(struct uses *uses, struct analysis *analysis);

#endif
