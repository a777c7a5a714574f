#include "perfdata/warning_kinds.h"

const struct warning_kind warning_kcore_left_out = {
    .name = "kcore-left-out",
    .severity = SEVERITY_DAMAGE,
    .cost = "The output is one file, without the recording's copy of the kernel.",
    .remedy = "Give perf that copy with --kallsyms RECORDING/kcore_dir/kallsyms.",
};

const struct warning_kind warning_unfinished_recording = {
    .name = "unfinished-recording",
    .severity = SEVERITY_DAMAGE,
    .cost = "It is read as far as it goes; the last samples may be missing.",
    .remedy = "Stop perf with Ctrl-C or SIGTERM rather than SIGKILL, and check for a full disk.",
    .stock_perf = "It warns, and reads nothing.",
};

const struct warning_kind warning_feature_left_out = {
    .name = "feature-left-out",
    .severity = SEVERITY_QUIRK,
    .cost = "The pipe format cannot carry this part of the header; no sample is affected.",
    .remedy = "Write to a file with -o to keep it.",
};
