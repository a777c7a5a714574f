#include "analysis/warning_kinds.h"

const struct warning_kind warning_dump_missing = {
    .name = "dump-missing",
    .severity = SEVERITY_FAILURE,
    .cost = "That process's generated code stays unnamed; everything else is named.",
    .remedy = "Put the dump beside the recording, or say where it is with --dump-dir DIR.",
    .stock_perf = "It exits 255 with no message, and leaves an unusable output.",
};

const struct warning_kind warning_dump_refused = {
    .name = "dump-refused",
    .severity = SEVERITY_FAILURE,
    .cost = "That process's generated code stays unnamed; everything else is named.",
    .remedy = "Mend the cause and inject again; 'jitdump check DUMP' examines a dump.",
    .stock_perf = "It stops, and leaves an unusable output.",
};

const struct warning_kind warning_dump_stale = {
    .name = "dump-stale",
    .severity = SEVERITY_FAILURE,
    .cost = "It comes from another run, so its names are not used.",
    .remedy = "Find the dump of the recorded run, and say where it is with --dump-dir DIR.",
    .stock_perf = "It uses it.",
};

const struct warning_kind warning_perf_map_refused = {
    .name = "perf-map-refused",
    .severity = SEVERITY_DAMAGE,
    .cost = "The code that it would name stays unnamed.",
    .remedy = "Put the recorded process's own perf-PID.map beside the recording.",
};

const struct warning_kind warning_perf_map_ambiguous = {
    .name = "perf-map-ambiguous",
    .severity = SEVERITY_DAMAGE,
    .cost = "A map has no times to choose by, so such code stays unnamed.",
    .remedy = "Have the runtime write a jitdump file, which has times.",
};

const struct warning_kind warning_clock_estimated = {
    .name = "clock-estimated",
    .severity = SEVERITY_QUIRK,
    .cost = "Their relation is estimated, which matters only where an address was reused.",
    .remedy = "Record with 'perf record -k mono', and have the runtime log CLOCK_MONOTONIC.",
    .stock_perf = "It refuses the recording, or uses the times as they are.",
};

const struct warning_kind warning_clock_flag_wrong = {
    .name = "clock-flag-wrong",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .cost = "The flag is ignored, since the times fit the recording the other way.",
    .remedy = "The runtime should set flag bit 0 exactly when it logs counter ticks.",
    .stock_perf = "It refuses the recording, or names nothing.",
};

const struct warning_kind warning_no_times = {
    .name = "no-times",
    .severity = SEVERITY_QUIRK,
    .cost = "Functions that shared an address cannot be told apart, and stay unnamed.",
    .remedy = "Record with 'perf record -k mono -T', and have the runtime stamp its records.",
    .stock_perf = "It gives every sample at an address the last name that it had.",
};

const struct warning_kind warning_unknown_process = {
    .name = "unknown-process",
    .severity = SEVERITY_QUIRK,
    .cost = "Its code is named only where it lies in memory shared with a recorded process.",
    .remedy = "Record that process too, or have it write a dump of its own.",
    .stock_perf = "It trusts the pid.",
};

const struct warning_kind warning_unreadable_sample = {
    .name = "unreadable-sample",
    .severity = SEVERITY_DAMAGE,
    .cost = "It is copied as it is, and its generated code may stay unnamed.",
    .remedy = "The recording is damaged; copy it again, or record again.",
    .stock_perf = "It stops.",
};

const struct warning_kind warning_long_fork_chain = {
    .name = "long-fork-chain",
    .severity = SEVERITY_DAMAGE,
    .cost = "From that process on, code that was inherited may stay unnamed.",
    .remedy = "Have the runtime log its code again after a fork.",
};

const struct warning_kind warning_samples_in_doubt = {
    .name = "samples-in-doubt",
    .severity = SEVERITY_DAMAGE,
    .cost = "They have no names, since the times cannot tell which function was there.",
    .remedy = "Record with 'perf record -k mono', and have the runtime log CLOCK_MONOTONIC.",
};
