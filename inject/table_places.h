/*
 * perf's libunwind reads an image's unwinding tables through the process's addresses. Mapping them
 * after the code, as perf does, hides the next function; so they get unused addresses of their own.
 *
 * Around 6.3 it also takes an image to start at its lowest mapping. So the image's first byte is
 * mapped too, unless a sampled function lies there.
 */
#ifndef INJECT_TABLE_PLACES_H
#define INJECT_TABLE_PLACES_H

#include "inject/plan.h"

/* Sets the images' `tables_address` and `maps_first_byte`. */
void table_places_choose(struct plan *plan, const struct uses *uses,
                         const struct timeline *timeline, struct warnings *warnings);
/* Once the images are written: adds the uses that map the tables. */
void table_places_announce(const struct plan *plan, struct uses *uses,
                           const struct timeline *timeline, struct warnings *warnings);

#endif
