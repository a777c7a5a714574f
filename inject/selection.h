/* Stage 3: the functions that the samples can reach, and how many samples get a name. */
#ifndef INJECT_SELECTION_H
#define INJECT_SELECTION_H

#include "analysis/analysis.h"
#include "inject/inherited.h"

/* Samples, by the address at which they were taken. */
struct tally {
    uint64_t all;
    uint64_t named;         /* in a dump's function or a perf map's entry */
    uint64_t named_earlier; /* in an image of an earlier injection */
    uint64_t unnamed;       /* in generated code that neither names */
    uint64_t in_doubt;      /* of the unnamed: at a reused address, with no exact clock */
};

struct selection {
    struct uses uses;
    struct inherited inherited;
    struct tally *by_process;
    struct tally total;
    uint64_t longest_chain; /* in entries */
    bool *file_is_sampled;  /* by mapped file */
};

/*
 * With `takes_all`, also the functions that no sample reaches. Free it also after a failure. It
 * adds to the analysis's warnings.
 */
bool selection_run(struct selection *selection, struct analysis *analysis, bool takes_all,
                   struct error *error);
void selection_free(struct selection *selection);

#endif
