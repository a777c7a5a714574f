/* What a report may warn of, beyond what the analysis does. */
#ifndef REPORT_WARNING_KINDS_H
#define REPORT_WARNING_KINDS_H

#include "base/warnings.h"

extern const struct warning_kind warning_unnamed_jit_code;
extern const struct warning_kind warning_stack_too_deep;
extern const struct warning_kind warning_samples_lost;
extern const struct warning_kind warning_compilations_refused;

#endif
