/* What only the conformance check looks for. docs/reference/warnings.md explains each. */
#ifndef INSPECT_WARNING_KINDS_H
#define INSPECT_WARNING_KINDS_H

#include "base/warnings.h"

extern const struct warning_kind warning_wall_clock_time;
extern const struct warning_kind warning_zero_time;
extern const struct warning_kind warning_header_clock;
extern const struct warning_kind warning_coarse_clock;
extern const struct warning_kind warning_counter_time;
extern const struct warning_kind warning_time_order;
extern const struct warning_kind warning_no_machine;
extern const struct warning_kind warning_misnamed_dump;
extern const struct warning_kind warning_foreign_pid;
extern const struct warning_kind warning_invalid_tid;
extern const struct warning_kind warning_vma_mismatch;
extern const struct warning_kind warning_empty_name;
extern const struct warning_kind warning_repeated_load;
extern const struct warning_kind warning_stale_move;
extern const struct warning_kind warning_unwind_overlap;
extern const struct warning_kind warning_unwind_unmapped;
extern const struct warning_kind warning_unwind_without_header;
extern const struct warning_kind warning_unknown_count;

#endif
