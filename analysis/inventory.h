/* What a report must know of a recording before it reads the samples, and a scan does not keep. */
#ifndef ANALYSIS_INVENTORY_H
#define ANALYSIS_INVENTORY_H

#include "analysis/kernel_layout.h"
#include "analysis/scan.h"
#include "analysis/thread_names.h"

/* All zeros is an empty inventory. */
struct inventory {
    struct thread_names threads;
    struct kernel_layout kernel;
    struct string_set state_names;
    struct number_map states; /* from a state's id to the number of its name */
};

/* Give this to the scan, and finish the inventory once that is done. */
struct sideband_listener inventory_listener(struct inventory *inventory);
void inventory_finish(struct inventory *inventory);
void inventory_free(struct inventory *inventory);

#endif
