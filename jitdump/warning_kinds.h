/* What the reader can find wrong with a dump. docs/reference/warnings.md explains each. */
#ifndef JITDUMP_WARNING_KINDS_H
#define JITDUMP_WARNING_KINDS_H

#include "base/warnings.h"

/* The file and its header. */
extern const struct warning_kind warning_cut_gzip;
extern const struct warning_kind warning_version_2;
extern const struct warning_kind warning_long_header;
extern const struct warning_kind warning_undefined_flags;

/* Framing. */
extern const struct warning_kind warning_cut_tail;
extern const struct warning_kind warning_zero_tail;
extern const struct warning_kind warning_hole;
extern const struct warning_kind warning_damaged_bytes;
extern const struct warning_kind warning_invalid_record;
extern const struct warning_kind warning_misstated_size;
extern const struct warning_kind warning_unknown_record;

/* Records and their order. */
extern const struct warning_kind warning_after_close;
extern const struct warning_kind warning_padded_load;
extern const struct warning_kind warning_repeated_index;
extern const struct warning_kind warning_unknown_move;
extern const struct warning_kind warning_resized_move;
extern const struct warning_kind warning_debug_order;
extern const struct warning_kind warning_unpaired_record;

/* Lines and inlined calls. */
extern const struct warning_kind warning_line_bias;
extern const struct warning_kind warning_unsorted_lines;
extern const struct warning_kind warning_line_outside_code;
extern const struct warning_kind warning_same_file_shorthand;
extern const struct warning_kind warning_damaged_file_name;
extern const struct warning_kind warning_lost_file_name;
extern const struct warning_kind warning_damaged_lines;
extern const struct warning_kind warning_misplaced_lines;
extern const struct warning_kind warning_invalid_inline_tree;
extern const struct warning_kind warning_invalid_object;

#endif
