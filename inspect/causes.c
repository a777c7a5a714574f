#include "inspect/causes.h"

const struct cause_kind cause_kinds[CAUSE_COUNT] = {
    [CAUSE_NOT_INJECTED] = {"not-injected", SEVERITY_QUIRK,
                            "the dump names this code, but the recording is not injected yet",
                            "Run 'jitdump inject' on the recording, and give perf its output."},
    [CAUSE_NO_MARKER] = {"no-marker", SEVERITY_DAMAGE,
                         "the process mapped no marker, so perf knows of no dump", NULL},
    [CAUSE_DUMP_MISSING] =
        {"dump-missing", SEVERITY_FAILURE, "the dump is missing",
         "Put the dump beside the recording, or give its directory with --dump-dir."},
    [CAUSE_DUMP_REFUSED] = {"dump-refused", SEVERITY_FAILURE, "the dump cannot be read",
                            "Mend what the finding of the same name says."},
    [CAUSE_DUMP_STALE] = {"dump-stale", SEVERITY_FAILURE, "the dump is from another run",
                          "Find the recorded run's dump, and give its directory with --dump-dir."},
    [CAUSE_DUMP_CUT] =
        {"dump-cut", SEVERITY_DAMAGE, "the dump is cut short, and lacks this code",
         "Record again, and let the runtime exit normally, with disk space to spare."},
    [CAUSE_DUMP_DAMAGED] = {"dump-damaged", SEVERITY_DAMAGE,
                            "the dump is damaged, and lacks this code",
                            "Record again; 'jitdump check DUMP' says where the damage is."},
    [CAUSE_NEVER_LOGGED] = {"never-logged", SEVERITY_QUIRK, "the runtime never logged this code",
                            "Have the runtime log all its code, stubs too, before it first runs."},
    [CAUSE_IN_DOUBT] =
        {"samples-in-doubt", SEVERITY_DAMAGE,
         "several functions had this address, and the times cannot tell which",
         "Record with 'perf record -k mono -T', and have the runtime log CLOCK_MONOTONIC."},
    [CAUSE_IMAGE_MISSING] = {"image-missing", SEVERITY_FAILURE,
                             "the recording is injected, but its images are gone",
                             "Put the images back at that path, or inject the original again."},
    [CAUSE_NO_MAPPING] = {"no-mapping", SEVERITY_QUIRK,
                          "the recording does not say what was mapped at this address",
                          "Its records of mappings were lost or overwritten. Record with larger "
                          "buffers (-m), or with --overwrite --tail-synthesize while the process "
                          "lives. For JIT code, --dump PID=FILE needs no mappings."},
};
