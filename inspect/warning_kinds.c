#include "inspect/warning_kinds.h"

const struct warning_kind warning_wall_clock_time = {
    .name = "wall-clock-time",
    .severity = SEVERITY_QUIRK,
    .cost = "inject estimates how the clocks relate; samples at reused addresses may get no name.",
    .remedy = "The runtime should stamp records with CLOCK_MONOTONIC, in nanoseconds.",
    .stock_perf = "It places the code after the recording's end, so no sample gets a name.",
};

const struct warning_kind warning_zero_time = {
    .name = "zero-time",
    .severity = SEVERITY_QUIRK,
    .cost = "Code is named by its address alone; samples at reused addresses may get no name.",
    .remedy = "The runtime should stamp records with CLOCK_MONOTONIC, in nanoseconds.",
    .stock_perf =
        "It maps all such code at once, so the last function at an address gets all its samples.",
};

const struct warning_kind warning_header_clock = {
    .name = "header-clock",
    .severity = SEVERITY_QUIRK,
    .cost = "The header's time is not used; nothing is lost.",
    .remedy = "The runtime should stamp the header with the clock that it uses for records.",
    .stock_perf = "It ignores the header's time.",
};

const struct warning_kind warning_coarse_clock = {
    .name = "coarse-clock",
    .severity = SEVERITY_QUIRK,
    .cost = "File order decides between loads of the same microsecond.",
    .remedy = "The runtime should stamp records in nanoseconds.",
    .stock_perf = "It does the same.",
};

const struct warning_kind warning_counter_time = {
    .name = "counter-time",
    .severity = SEVERITY_QUIRK,
    .cost = "inject converts the ticks if the recording says how, and otherwise estimates the "
            "relation.",
    .remedy = "Record without -k, or have the runtime use CLOCK_MONOTONIC (unset "
              "JITDUMP_USE_ARCH_TIMESTAMP).",
    .stock_perf = "It refuses the dump unless the recording has a TIME_CONV record, which many "
                  "machines lack.",
};

const struct warning_kind warning_time_order = {
    .name = "time-order",
    .severity = SEVERITY_QUIRK,
    .cost = "Times decide, not file order; if they are wrong, samples get the name of other code.",
    .remedy =
        "The runtime should read its clock just before it logs code, and under the same lock.",
    .stock_perf = "It also goes by the times.",
};

const struct warning_kind warning_no_machine = {
    .name = "no-machine",
    .severity = SEVERITY_QUIRK,
    .cost = "The code may not be disassembled or unwound.",
    .remedy = "The runtime should put its ELF machine number in the header.",
    .stock_perf = "It ignores the field and assumes its own machine.",
};

const struct warning_kind warning_misnamed_dump = {
    .name = "misnamed-dump",
    .severity = SEVERITY_QUIRK,
    .cost = "inject may not find the dump by itself; --dump PID=FILE names it.",
    .remedy = "The runtime should name the dump jit-PID.dump, with the pid that its header has.",
    .stock_perf =
        "It ignores a dump whose name does not have the pid of the process that mapped it.",
};

const struct warning_kind warning_foreign_pid = {
    .name = "foreign-pid",
    .severity = SEVERITY_QUIRK,
    .cost = "The code is given to the process that the record names; nothing is lost.",
    .remedy = "A forked child should write a dump of its own.",
    .stock_perf = "It does the same, unless a close record comes first.",
};

const struct warning_kind warning_invalid_tid = {
    .name = "invalid-tid",
    .severity = SEVERITY_QUIRK,
    .cost = "The tid is not used; nothing is lost.",
    .remedy = "The runtime should log the kernel's thread id (gettid).",
    .stock_perf = "It invents a thread for each such id.",
};

const struct warning_kind warning_vma_mismatch = {
    .name = "vma-mismatch",
    .severity = SEVERITY_QUIRK,
    .cost = "The vma field is not used; nothing is lost.",
    .remedy = "The runtime should put the code's address in both fields.",
    .stock_perf = "It ignores the vma field too, but other profilers may use it.",
};

const struct warning_kind warning_empty_name = {
    .name = "empty-name",
    .severity = SEVERITY_QUIRK,
    .cost = "The function's samples are hard to tell from unnamed ones.",
    .remedy = "The runtime should give every function a name.",
    .stock_perf = "It writes a symbol with no name.",
};

const struct warning_kind warning_repeated_load = {
    .name = "repeated-load",
    .severity = SEVERITY_QUIRK,
    .cost = "The repeat replaces the first load; nothing is lost but space.",
    .remedy = "The runtime should log shared code once for the process, not once for each thread.",
    .stock_perf = "It writes one more image and cache entry for each repeat.",
};

const struct warning_kind warning_stale_move = {
    .name = "stale-move",
    .severity = SEVERITY_QUIRK,
    .cost = "The code index decides which function moved; if that is wrong, so are the names.",
    .remedy = "The runtime should give the address where the function last was.",
    .stock_perf = "It ignores the old address.",
};

const struct warning_kind warning_unwind_overlap = {
    .name = "unwind-overlap",
    .severity = SEVERITY_QUIRK,
    .cost = "inject maps only the code, so nothing is lost.",
    .remedy = "The runtime should leave room after the code for the data, or set mapped_size to 0.",
    .stock_perf =
        "It maps the data over the neighbour, which loses its name or breaks this one's unwinding.",
};

const struct warning_kind warning_unwind_unmapped = {
    .name = "unwind-unmapped",
    .severity = SEVERITY_QUIRK,
    .cost = "inject maps the data elsewhere, so nothing is lost.",
    .remedy = "For stock perf, the runtime should leave room after the code and set mapped_size.",
    .stock_perf = "Its libunwind builds stop the stack at this function.",
};

const struct warning_kind warning_unwind_without_header = {
    .name = "unwind-without-header",
    .severity = SEVERITY_QUIRK,
    .cost = "inject builds its own .eh_frame_hdr, so nothing is lost.",
    .remedy = "The runtime should append an .eh_frame_hdr to the data.",
    .stock_perf = "It cannot unwind the function, and gives the same data to every later load.",
};

const struct warning_kind warning_unknown_count = {
    .name = "unknown-count",
    .severity = SEVERITY_QUIRK,
    .cost = "stats lists the count by its address, with no name.",
    .remedy = "The runtime should give the code index of a load in the same dump.",
    .stock_perf = "It skips entry counts.",
};
