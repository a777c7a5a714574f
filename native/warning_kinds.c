#include "native/warning_kinds.h"

const struct warning_kind warning_binary_missing = {
    .name = "binary-missing",
    .severity = SEVERITY_DAMAGE,
    .cost = "Its code is counted under the file's name, and copied stacks may end there.",
    .remedy = "Report on the machine that recorded, or give a copy of its files with --symfs DIR.",
};

const struct warning_kind warning_binary_differs = {
    .name = "binary-differs",
    .severity = SEVERITY_DAMAGE,
    .cost = "Its names could be wrong, so its code is counted under the file's name.",
    .remedy = "Give a copy of the recorded files with --symfs DIR, or record again.",
};

const struct warning_kind warning_image_missing = {
    .name = "image-missing",
    .severity = SEVERITY_FAILURE,
    .cost = "The functions in it stay unnamed.",
    .remedy = "Keep the .images folder beside the recording, or report on the raw recording.",
};

const struct warning_kind warning_no_kernel_symbols = {
    .name = "no-kernel-symbols",
    .severity = SEVERITY_DAMAGE,
    .cost = "The kernel's code is counted as [kernel].",
    .remedy = "Report as root under the recorded kernel, or give a copy of its /proc/kallsyms with "
              "--kallsyms FILE.",
};

const struct warning_kind warning_huge_mangled_name = {
    .name = "huge-mangled-name",
    .severity = SEVERITY_QUIRK,
    .cost = "It stays mangled; its samples are counted as usual.",
    .remedy = "Read it with llvm-cxxfilt, or pass --no-demangle.",
};
