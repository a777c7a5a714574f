#include "unwind/warning_kinds.h"

const struct warning_kind warning_bad_unwind_data = {
    .name = "bad-unwind-data",
    .severity = SEVERITY_DAMAGE,
    .cost = "The function's unwinding data is dropped, so copied stacks may stop at it.",
    .remedy = "Record with frame pointers (perf record -g), and tell the runtime's authors.",
    .stock_perf = "It copies the data unchecked.",
};

const struct warning_kind warning_cannot_unwind = {
    .name = "cannot-unwind",
    .severity = SEVERITY_DAMAGE,
    .cost = "Such samples have no callers.",
    .remedy = "Record with frame pointers (perf record -g), or inject and use perf report.",
};

const struct warning_kind warning_long_unwind_expression = {
    .name = "long-unwind-expression",
    .severity = SEVERITY_DAMAGE,
    .cost = "Such stacks may end early.",
    .remedy = "Record with frame pointers (perf record -g), or inject and use perf report.",
};
