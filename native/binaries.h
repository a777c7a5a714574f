/* The programs, libraries and images of a recording, each opened once. */
#ifndef NATIVE_BINARIES_H
#define NATIVE_BINARIES_H

#include "native/binary.h"

/* It must not move. */
struct binaries {
    struct file_search search;
    ARRAY(struct binary *) list;
    struct number_map index;
};

/* The arguments must outlive it. */
void binaries_init(struct binaries *binaries, const struct scan *scan,
                   const struct naming_options *options, struct warnings *warnings);
void binaries_free(struct binaries *binaries);

NEVER_NULL struct binary *binaries_find(struct binaries *binaries, const struct mapping *mapping);
/* Reads the symbols of the file in which most of the first samples fell. It gives no warning. */
void binaries_read_ahead(struct binaries *binaries);

#endif
