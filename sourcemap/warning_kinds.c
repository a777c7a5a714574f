#include "sourcemap/warning_kinds.h"

#define KEEPS_GENERATED "The code keeps the names and lines of the generated script."

const struct warning_kind warning_bad_source_map = {
    .name = "bad-source-map",
    .severity = SEVERITY_QUIRK,
    .cost = KEEPS_GENERATED,
    .remedy = "Build the script and its map again, and record again.",
};

const struct warning_kind warning_stale_source_map = {
    .name = "stale-source-map",
    .severity = SEVERITY_QUIRK,
    .cost = KEEPS_GENERATED,
    .remedy = "Build again, and record with 'jitdump record', which keeps the maps.",
};

const struct warning_kind warning_compiled_in_memory = {
    .name = "compiled-in-memory",
    .severity = SEVERITY_QUIRK,
    .cost = "Its functions have no lines, and their file is marked [compiled].",
    .remedy = "Build it with source maps and run the result. Under tsx, run it as an ES module, "
              "with the cache on.",
};
