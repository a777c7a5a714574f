/* What may be wrong with the programs and libraries that a recording names. */
#ifndef NATIVE_WARNING_KINDS_H
#define NATIVE_WARNING_KINDS_H

#include "base/warnings.h"

extern const struct warning_kind warning_binary_missing;
extern const struct warning_kind warning_binary_differs;
extern const struct warning_kind warning_image_missing;
extern const struct warning_kind warning_no_kernel_symbols;
extern const struct warning_kind warning_huge_mangled_name;

#endif
