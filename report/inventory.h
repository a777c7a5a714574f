/* What a report must know of a recording before it reads the samples, and a scan does not keep. */
#ifndef REPORT_INVENTORY_H
#define REPORT_INVENTORY_H

#include "inject/scan.h"
#include "report/kernel_layout.h"
#include "report/thread_names.h"

struct inventory {
    uint64_t *samples_by_event;
    struct thread_names threads;
    struct kernel_layout kernel;
    struct string_set state_names;
    struct number_map states; /* from a state's id to the number of its name */
    /* The user parts of call chains that the kernel gave later, each after its length. */
    ARRAY(uint64_t) deferred_words;
    struct number_map deferred_chains; /* from tid and cookie to such a length's index */
};

/* Free it also after a failure. */
bool inventory_take(struct inventory *inventory, const struct scan *scan, struct error *error);
void inventory_free(struct inventory *inventory);

/* Empty if it never came. */
struct cursor inventory_deferred_chain(const struct inventory *inventory, uint32_t tid,
                                       uint64_t cookie);

#endif
