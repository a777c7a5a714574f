/* The input is a count, that many of the collector's notes of reused memory, and a recording. */

#include "agents/collector/settings.h"
#include "analysis/scan.h"
#include "record/raw/unmappings.h"
#include "tests/fuzz/harness.h"

static char folder[] = ".";
static char recording[] = "perf.data";

/* UINT64_MAX if the recording is refused. */
static uint64_t count_samples(void)
{
    struct scan scan;
    struct warnings warnings = {0};
    struct error error;
    bool is_read = scan_open(&scan, &(struct scan_options){.path = recording}, &warnings, &error);
    uint64_t count = is_read ? scan.sample_count : UINT64_MAX;
    scan_close(&scan);
    warnings_free(&warnings);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!size)
        return 0;
    harness_begin();
    size_t notes = (size_t)min_u64(*bytes * sizeof(struct reused_memory), size - 1);
    harness_write_file(NOTE_REUSED_MEMORY "0", bytes + 1, notes);
    harness_write_file(NOTE_REUSE_TABLE "0", bytes + 1, notes);
    harness_write_file(recording, bytes + 1 + notes, size - 1 - notes);
    uint64_t before = count_samples();
    struct error error;
    struct number_map silenced = {0};
    unmappings_add(&(struct workspace){.directory.path = folder, .recording = recording}, &silenced,
                   &error);
    number_map_free(&silenced);
    REQUIRE(count_samples() == before && harness_count_files() == 1);
    return 0;
}
