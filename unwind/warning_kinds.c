#include "unwind/warning_kinds.h"

const struct warning_kind warning_bad_unwind_data = {
    .name = "bad-unwind-data",
    .severity = SEVERITY_DAMAGE,
    .cost = "The function's unwinding data is dropped, so copied stacks may stop at it.",
    .remedy = "Record with frame pointers (perf record -g), and tell the runtime's authors.",
    .stock_perf = "It copies the data unchecked.",
};
