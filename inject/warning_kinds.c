#include "inject/warning_kinds.h"

const struct warning_kind warning_no_jit = {
    .name = "no-jit",
    .severity = SEVERITY_QUIRK,
    .cost = "There is nothing to add: it was injected already, no runtime announced a dump, or the "
            "record of that was lost or overwritten.",
    .remedy = "If code was generated, 'jitdump check RECORDING' says what its runtime needs.",
    .stock_perf = "It exits 0 without a word.",
};

const struct warning_kind warning_no_room_for_tables = {
    .name = "no-room-for-tables",
    .severity = SEVERITY_DAMAGE,
    .cost = "A perf built with libunwind ends stacks at these functions; names are unaffected.",
    .remedy = "Use 'jitdump report', or a perf built with libdw.",
};

const struct warning_kind warning_trace_names_limited = {
    .name = "trace-names-limited",
    .severity = SEVERITY_DAMAGE,
    .cost = "From then on, traced code loses its name when its memory is announced again.",
    .remedy = "Trace a shorter run.",
};

const struct warning_kind warning_moves_limited = {
    .name = "moves-limited",
    .severity = SEVERITY_DAMAGE,
    .cost = "After further moves a function keeps its name and lines, but stacks may end at it.",
    .remedy = "Record a shorter run, or use frame pointers (perf record -g).",
};

const struct warning_kind warning_huge_inline_tree = {
    .name = "huge-inline-tree",
    .severity = SEVERITY_DAMAGE,
    .cost = "The function keeps its name and lines, but its inlined calls are not shown.",
    .remedy = "Have the runtime log shorter names or a shallower tree.",
};

const struct warning_kind warning_cache_not_filled = {
    .name = "cache-not-filled",
    .severity = SEVERITY_DAMAGE,
    .cost = "The output works here, but 'perf archive' will not carry that image.",
    .remedy =
        "Check the cache directory: $PERF_BUILDID_DIR, else perf's buildid.dir, else ~/.debug.",
};
