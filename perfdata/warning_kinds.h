/* What a recording's form can cost. docs/reference/warnings.md explains each. */
#ifndef PERFDATA_WARNING_KINDS_H
#define PERFDATA_WARNING_KINDS_H

#include "base/warnings.h"

extern const struct warning_kind warning_kcore_left_out;
extern const struct warning_kind warning_unfinished_recording;
extern const struct warning_kind warning_feature_left_out;

#endif
