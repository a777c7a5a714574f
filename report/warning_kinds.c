#include "report/warning_kinds.h"

const struct warning_kind warning_unnamed_jit_code = {
    .name = "unnamed-jit-code",
    .severity = SEVERITY_QUIRK,
    .cost = "They are counted as [unnamed JIT code].",
    .remedy = "If code was generated, 'jitdump check RECORDING' says what its runtime needs.",
};

const struct warning_kind warning_stack_too_deep = {
    .name = "stack-too-deep",
    .severity = SEVERITY_DAMAGE,
    .cost = "Their outermost frames are left out.",
    .remedy = "Pass --no-inline.",
};

const struct warning_kind warning_samples_lost = {
    .name = "samples-lost",
    .severity = SEVERITY_DAMAGE,
    .cost = "The busiest moments are under-counted.",
    .remedy = "Record at a lower rate (-F), or with larger buffers (perf record -m).",
};

const struct warning_kind warning_compilations_refused = {
    .name = "compilations-refused",
    .severity = SEVERITY_DAMAGE,
    .cost = "No compilations are shown. The samples keep their names.",
    .remedy = "Inject the raw recording again.",
};
