#include "jitdump/warning_kinds.h"

const struct warning_kind warning_cut_gzip = {
    .name = "cut-gzip",
    .severity = SEVERITY_DAMAGE,
    .cost = "What could be decompressed is read; the functions after it have no names.",
    .remedy = "Copy or compress the dump again, once its writer has finished.",
    .stock_perf = "It does not read compressed dumps.",
};

const struct warning_kind warning_version_2 = {
    .name = "version-2",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .cost = "The dump is read as version 1, which has the same layout; nothing is lost.",
    .remedy = "The runtime should write version 1: 2 is the revision of the specification's text.",
    .stock_perf = "It refuses the dump and injects nothing.",
};

const struct warning_kind warning_long_header = {
    .name = "long-header",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .cost = "The extra bytes are skipped; nothing is lost.",
    .remedy = "The runtime should write a header of 40 bytes.",
    .stock_perf = "Some 6.1 releases lose every record.",
};

const struct warning_kind warning_undefined_flags = {
    .name = "undefined-flags",
    .severity = SEVERITY_QUIRK,
    .cost = "Those flags are ignored; if they change what a field means, names may be wrong.",
    .remedy = "The runtime should set no flag but bit 0.",
    .stock_perf = "It refuses the dump and injects nothing.",
};

const struct warning_kind warning_cut_tail = {
    .name = "cut-tail",
    .severity = SEVERITY_DAMAGE,
    .cost = "The records before the cut are used; functions logged after it have no names.",
    .remedy =
        "Let the runtime exit normally, so that it flushes the dump, and check for a full disk.",
    .stock_perf = "It stops at the cut and says nothing.",
};

const struct warning_kind warning_zero_tail = {
    .name = "zero-tail",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .cost = "The zeros are ignored. Nothing is lost if they are only space set aside for records.",
    .remedy = "The runtime should truncate the dump when it closes it; after a system crash, "
              "record again.",
    .stock_perf = "It stops at the zeros and says nothing.",
};

const struct warning_kind warning_hole = {
    .name = "hole",
    .severity = SEVERITY_DAMAGE,
    .cost = "Reading goes on after the zeros; functions that were logged there have no names.",
    .remedy =
        "Check that nothing truncated the dump while it was written, and that writers append.",
    .stock_perf = "It stops at the hole, loses the rest and says nothing.",
};

const struct warning_kind warning_damaged_bytes = {
    .name = "damaged-bytes",
    .severity = SEVERITY_DAMAGE,
    .cost =
        "Reading goes on at the next sound record; functions in the skipped bytes have no names.",
    .remedy = "The runtime should write each record whole, and flush before it forks.",
    .stock_perf = "It loses the rest of the dump and says nothing.",
};

const struct warning_kind warning_invalid_record = {
    .name = "invalid-record",
    .severity = SEVERITY_DAMAGE,
    .cost = "The record is skipped, so what it describes is missing from the profile.",
    .remedy = "Report it to the runtime's authors, with the output of 'jitdump check'.",
    .stock_perf = "It skips the record or stops; older releases read out of bounds.",
};

const struct warning_kind warning_misstated_size = {
    .name = "misstated-size",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .cost = "Its true size was measured from its entries; nothing is lost.",
    .remedy = "Nothing to do. Node 26 writes such records.",
    .stock_perf = "It loses step, and drops the rest of the dump.",
};

const struct warning_kind warning_unknown_record = {
    .name = "unknown-record",
    .severity = SEVERITY_QUIRK,
    .cost = "The record is skipped; nothing that perf could use is lost.",
    .remedy = "Try a newer jitdump. A runtime should give private records the id 0xffffffff.",
    .stock_perf = "It skips the record with a warning.",
};

const struct warning_kind warning_after_close = {
    .name = "after-close",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .cost = "The later records are used; nothing is lost.",
    .remedy = "Only the last process that writes to a dump should write a close record.",
    .stock_perf = "It stops at the first close record and says nothing.",
};

const struct warning_kind warning_padded_load = {
    .name = "padded-load",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .cost =
        "The code is taken from the side that is not padding; names and lines are not affected.",
    .remedy = "The runtime should end a load record with its code, directly after the name.",
    .stock_perf =
        "It takes the last bytes as the code, so padding after the code shifts the disassembly.",
};

const struct warning_kind warning_repeated_index = {
    .name = "repeated-index",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .cost = "The functions are told apart by address and time; nothing is lost.",
    .remedy = "The runtime should give each load of a process its own code index.",
    .stock_perf = "The later image overwrites the earlier, whose samples get the wrong name.",
};

const struct warning_kind warning_unknown_move = {
    .name = "unknown-move",
    .severity = SEVERITY_DAMAGE,
    .cost = "Unless another dump logs that function, samples at its new address have no name.",
    .remedy =
        "The runtime should log a function before it moves it, and give the load's code index.",
    .stock_perf = "It maps an image that does not exist, or the wrong one.",
};

const struct warning_kind warning_resized_move = {
    .name = "resized-move",
    .severity = SEVERITY_QUIRK,
    .cost = "The smaller of the two sizes is used; code beyond it has no name.",
    .remedy = "The runtime should log code that changes size as a new load.",
    .stock_perf = "It maps the move's size, whatever the image holds.",
};

const struct warning_kind warning_debug_order = {
    .name = "debug-order",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .cost = "Lines are paired with their function by address; nothing is lost.",
    .remedy = "The runtime should write each debug record just before its load, under one lock.",
    .stock_perf = "It gives the lines to whichever load comes next, so they are lost or wrong.",
};

const struct warning_kind warning_unpaired_record = {
    .name = "unpaired-record",
    .severity = SEVERITY_QUIRK,
    .cost = "The record is ignored; if it was meant for a function, that function goes without it.",
    .remedy = "The runtime should follow each such record with the load that it describes.",
    .stock_perf = "It drops the record, or gives it to an unrelated load.",
};

const struct warning_kind warning_line_bias = {
    .name = "line-bias",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .cost = "The bias is subtracted, so lines come out true.",
    .remedy = "Nothing to do. If lines look shifted, set the bias with --line-bias.",
    .stock_perf =
        "It takes the addresses as true ones, so every line comes out late, or not at all.",
};

const struct warning_kind warning_unsorted_lines = {
    .name = "unsorted-lines",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .cost = "The entries are sorted; nothing is lost.",
    .remedy = "The runtime should write line entries in the order of their addresses.",
    .stock_perf = "It writes a line table that runs backwards, and lines are lost or wrong.",
};

const struct warning_kind warning_line_outside_code = {
    .name = "line-outside-code",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .cost = "An entry just before the code gives its first line; the others are dropped.",
    .remedy = "The runtime should give the run-time address of an instruction in the function.",
    .stock_perf = "It copies the entries unchecked, and may lose the function's lines.",
};

const struct warning_kind warning_same_file_shorthand = {
    .name = "same-file-shorthand",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .cost = "The previous entry's file is used; nothing is lost.",
    .remedy = "The runtime should spell out the file name in every entry.",
    .stock_perf = "6.1 shows a file named by the byte 0xff; 6.12 understands it.",
};

const struct warning_kind warning_damaged_file_name = {
    .name = "damaged-file-name",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .cost = "The entries were recovered, and the file's name taken from the function's; nothing is "
            "lost.",
    .remedy = "Nothing to do. Node 20 to 24 write such names.",
    .stock_perf = "It loses step after the first entry, and shows garbage or no lines.",
};

const struct warning_kind warning_lost_file_name = {
    .name = "lost-file-name",
    .severity = SEVERITY_DAMAGE,
    .cost = "Its code has no line, unless other records show which file it is from.",
    .remedy = "Node 20 to 24 write such names; use a later release.",
    .stock_perf = "It loses step after the first entry, and shows garbage or no lines.",
};

const struct warning_kind warning_damaged_lines = {
    .name = "damaged-lines",
    .severity = SEVERITY_DAMAGE,
    .cost = "The entries that could be read are used; the rest of the function has no lines.",
    .remedy = "Report it to the runtime's authors, with the output of 'jitdump check'.",
    .stock_perf = "It drops the lines or shows garbage; older releases read out of bounds.",
};

const struct warning_kind warning_misplaced_lines = {
    .name = "misplaced-lines",
    .severity = SEVERITY_QUIRK,
    .is_repaired = true,
    .is_always_allowed = true,
    .cost = "Lines get their true file where the dump shows it; other code has no line.",
    .remedy = "Nothing to do. Node 20 to 26 write such entries.",
    .stock_perf = "It shows the wrong lines.",
};

const struct warning_kind warning_invalid_inline_tree = {
    .name = "invalid-inline-tree",
    .severity = SEVERITY_DAMAGE,
    .cost = "The function keeps its name and lines, but its inlined calls are not shown.",
    .remedy = "Report it to the runtime's authors, with the output of 'jitdump check'.",
    .stock_perf = "It skips every inline tree.",
};

const struct warning_kind warning_invalid_object = {
    .name = "invalid-object",
    .severity = SEVERITY_DAMAGE,
    .cost = "The object's functions keep their names, but have no lines or inlined calls.",
    .remedy = "Report it to the runtime's authors, with the output of 'jitdump check'.",
    .stock_perf = "It skips every object, and names the functions.",
};
