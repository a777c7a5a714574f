/* What an injection may warn of, beyond what the analysis does. */
#ifndef INJECT_WARNING_KINDS_H
#define INJECT_WARNING_KINDS_H

#include "base/warnings.h"

extern const struct warning_kind warning_no_jit;
extern const struct warning_kind warning_no_room_for_tables;
extern const struct warning_kind warning_trace_names_limited;
extern const struct warning_kind warning_moves_limited;
extern const struct warning_kind warning_huge_inline_tree;
extern const struct warning_kind warning_cache_not_filled;

#endif
