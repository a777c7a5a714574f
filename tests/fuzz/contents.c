#include "tests/fuzz/contents.h"

#include "base/hash.h"
#include "tests/fuzz/harness.h"

struct contents contents_of(const struct scan *scan)
{
    const struct recording *recording = &scan->recording;
    struct contents contents = {.events = recording->events.list.count};
    struct error error;
    struct walk walk = walk_begin(recording, 0, recording->end, &error);
    for (struct record record; walk_next(&walk, &record);) {
        if (record.type != PERFDATA_SAMPLE)
            continue;
        struct sample sample;
        sample_parse(recording, &record, &sample);
        contents.samples++;
        contents.sample_hash = hash_bytes(contents.sample_hash, record.bytes, record.size);
    }
    REQUIRE(walk_end(&walk));
    return contents;
}

void contents_require(const char *path, struct contents expected)
{
    struct scan scan;
    struct warnings warnings = {0};
    struct error error;
    REQUIRE(scan_open(&scan, &(struct scan_options){.path = path}, &warnings, &error));
    REQUIRE(!scan.recording.lost_tail);
    struct contents found = contents_of(&scan);
    REQUIRE(found.events >= expected.events);
    REQUIRE(found.samples == expected.samples && found.sample_hash == expected.sample_hash);
    scan_close(&scan);
    warnings_free(&warnings);
}
