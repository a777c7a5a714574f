/* Where the files of a recording are looked for, and what is read from them. */
#ifndef NATIVE_OPTIONS_H
#define NATIVE_OPTIONS_H

#include <stdbool.h>

#include "base/array.h"

struct words {
    ARRAY(const char *) list;
};

struct naming_options {
    const char *root; /* that recorded paths are looked for under first, or NULL */
    struct words debug_directories;
    const char *kallsyms; /* or NULL */
    bool demangles;
    bool shows_inlined;
    bool needs_lines;
    bool skips_native_names; /* and the kernel's, which is quicker where no view shows them */
};

#endif
