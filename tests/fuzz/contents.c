#include "tests/fuzz/contents.h"

#include "base/hash.h"
#include "tests/fuzz/harness.h"

struct contents contents_of(const struct scan *scan)
{
    const struct recording *recording = &scan->recording;
    struct contents contents = {.events = recording->events.list.count,
                                .lost_tail = recording->lost_tail};
    ARRAY_FOR_EACH(event, &recording->events.list)
        contents.is_unwound |= event->is_unwound;
    struct error error;
    struct walk walk = walk_begin(recording, 0, recording->end, &error);
    for (struct record record; walk_next(&walk, &record);) {
        if (record.type != PERFDATA_SAMPLE)
            continue;
        struct sample sample;
        if (sample_parse(recording, &record, &sample))
            contents.thread_hash = hash_word(contents.thread_hash, sample.tid);
        contents.samples++;
        contents.sample_hash = hash_bytes(contents.sample_hash, record.bytes, record.size);
    }
    REQUIRE(walk_end(&walk));
    return contents;
}

struct contents contents_of_file(const char *path)
{
    struct scan scan;
    struct warnings warnings = {0};
    struct error error;
    REQUIRE(scan_open(&scan, &(struct scan_options){.path = path}, &warnings, &error));
    struct contents contents = contents_of(&scan);
    scan_close(&scan);
    warnings_free(&warnings);
    return contents;
}

void contents_require(const char *path, struct contents expected)
{
    struct contents found = contents_of_file(path);
    REQUIRE(!found.lost_tail && found.events >= expected.events);
    REQUIRE(found.samples == expected.samples && found.thread_hash == expected.thread_hash);
    /* Where images would overlap, inject unwinds some samples without being asked. */
    REQUIRE(found.sample_hash == expected.sample_hash || found.is_unwound);
}
