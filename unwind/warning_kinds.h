/* What may be wrong with unwinding data. */
#ifndef UNWIND_WARNING_KINDS_H
#define UNWIND_WARNING_KINDS_H

#include "base/warnings.h"

extern const struct warning_kind warning_bad_unwind_data;
extern const struct warning_kind warning_cannot_unwind;
extern const struct warning_kind warning_long_unwind_expression;

#endif
