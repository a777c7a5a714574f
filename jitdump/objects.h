/* The ELF objects in a dump, as their runtime gave them. Nothing in one has been checked. */
#ifndef JITDUMP_OBJECTS_H
#define JITDUMP_OBJECTS_H

#include "jitdump/dump.h"

/* Both point into the dump, so they are read-only and not aligned. */
struct object_contents {
    struct cursor elf;
    struct cursor eh_frame; /* relocated, as it lay in memory; may be empty */
    uint64_t eh_frame_address;
};

/* The object that a load came from, or NULL. */
const struct dump_object *dump_object_of(const struct dump *dump, const struct dump_load *load);
/* False if the file has been overwritten since it was indexed. */
bool dump_read_object(const struct dump *dump, const struct dump_object *object,
                      struct object_contents *contents);

#endif
