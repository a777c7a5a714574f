/* Stage 5: the recording again, with a mapping record for each use and without used markers. */
#ifndef INJECT_REWRITE_H
#define INJECT_REWRITE_H

#include "inject/image_store.h"
#include "perfdata/rewriter.h"

/* The uses are sorted. Finishing the rewriter is left to the caller. */
void rewrite_records(struct rewriter *rewriter, const struct timeline *timeline,
                     const struct uses *uses, const struct plan *plan,
                     const struct image_store *store);

#endif
