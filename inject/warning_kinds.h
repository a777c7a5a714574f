/* What an injection may warn of, beyond the faults of a single dump or of the recording's form. */
#ifndef INJECT_WARNING_KINDS_H
#define INJECT_WARNING_KINDS_H

#include "base/warnings.h"

extern const struct warning_kind warning_no_jit;
extern const struct warning_kind warning_dump_missing;
extern const struct warning_kind warning_dump_refused;
extern const struct warning_kind warning_dump_stale;
extern const struct warning_kind warning_perf_map_refused;
extern const struct warning_kind warning_perf_map_ambiguous;
extern const struct warning_kind warning_clock_estimated;
extern const struct warning_kind warning_clock_flag_wrong;
extern const struct warning_kind warning_no_times;
extern const struct warning_kind warning_samples_in_doubt;
extern const struct warning_kind warning_unknown_process;
extern const struct warning_kind warning_unreadable_sample;
extern const struct warning_kind warning_no_room_for_tables;
extern const struct warning_kind warning_trace_names_limited;
extern const struct warning_kind warning_long_fork_chain;
extern const struct warning_kind warning_moves_limited;
extern const struct warning_kind warning_cache_not_filled;
extern const struct warning_kind warning_bad_unwind_data;
extern const struct warning_kind warning_huge_inline_tree;

/* All of the above, then NULL. */
extern const struct warning_kind *const injection_warning_kinds[];

#endif
