/* Lists a dump's records. */
#ifndef INSPECT_SHOW_H
#define INSPECT_SHOW_H

#include "inspect/function_filter.h"
#include "inspect/listing.h"
#include "jitdump/record.h"

#define ALL_RECORD_KINDS ((1u << RECORD_KIND_COUNT) - 1)

struct show_options {
    struct function_filter filter;
    unsigned kinds; /* a bit for each enum record_kind */
    uint64_t since, until;
    struct patterns strip;
    bool lines;
    bool unwinding;
    bool bytes;
    bool normalised; /* leave out whatever differs between two runs of the same program */
};

void show_dump(const struct dump *dump, const struct show_options *options, struct listing *listing,
               struct warnings *warnings);

#endif
