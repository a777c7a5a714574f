/* From a recording, raw or injected, to a profile. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "analysis/analysis.h"
#include "analysis/inventory.h"
#include "analysis/runtimes.h"
#include "report/options.h"
#include "report/profile.h"

struct report_options {
    struct analysis_options analysis;
    struct sample_choice choice;
    struct naming_options naming;
    struct profile_needs needs;
    bool keeps_only_own; /* see keep_own_functions() */
};

/* Its parts point at each other, so it must not move. The analysis has the warnings. */
struct report {
    struct analysis analysis;
    struct inventory inventory;
    struct profile profile;
    uint32_t event;
    struct cost cut_stacks;
    struct cost activities[ACTIVITY_COUNT];   /* by the stacks as they were sampled */
    const char *not_shown[MOST_RUNTIMES + 1]; /* what the sampled runtimes keep from us */
    size_t not_shown_count;
    uint64_t samples_not_chosen;
    struct cost unsampled; /* its row is part of the profile, with the samples that it is worth */
    const char *unsampled_cause;
};

/* Fails if no sample is chosen. Close it also after a failure. */
bool report_open(struct report *report, const struct report_options *options, struct error *error);
void report_close(struct report *report);

#endif
