/* What may be wrong with the way a recording and its dumps fit together. */
#ifndef ANALYSIS_WARNING_KINDS_H
#define ANALYSIS_WARNING_KINDS_H

#include "base/warnings.h"

extern const struct warning_kind warning_dump_missing;
extern const struct warning_kind warning_dump_refused;
extern const struct warning_kind warning_dump_stale;
extern const struct warning_kind warning_perf_map_refused;
extern const struct warning_kind warning_perf_map_ambiguous;
extern const struct warning_kind warning_clock_estimated;
extern const struct warning_kind warning_clock_flag_wrong;
extern const struct warning_kind warning_no_times;
extern const struct warning_kind warning_unknown_process;
extern const struct warning_kind warning_unreadable_sample;
extern const struct warning_kind warning_long_fork_chain;
extern const struct warning_kind warning_samples_in_doubt;

#endif
