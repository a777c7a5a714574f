/* What a recording holds, in brief, to compare an output with its input. */
#ifndef TESTS_FUZZ_CONTENTS_H
#define TESTS_FUZZ_CONTENTS_H

#include "analysis/scan.h"

struct contents {
    size_t events;
    uint64_t samples;
    uint64_t sample_hash; /* of their bytes, in order */
    uint64_t thread_hash;
    bool is_unwound;
    bool lost_tail;
};

struct contents contents_of(const struct scan *scan);
struct contents contents_of_file(const char *path);
/* The file must be a whole recording with these contents. */
void contents_require(const char *path, struct contents expected);

#endif
