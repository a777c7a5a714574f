/* Which code ran under the name of a script, in the process that wrote a dump. */
#ifndef SOURCEMAP_FINDER_H
#define SOURCEMAP_FINDER_H

#include "base/number_map.h"
#include "jitdump/dump.h"
#include "sourcemap/script.h"
#include "sourcemap/tsx_cache.h"

/* All zeros: the logged positions stand. */
struct found_script {
    const struct script *script; /* NULL, or one with a map */
    uint32_t shift;              /* for position_in_code() */
    bool is_in_memory;           /* so that the logged positions are in no file */
};

/* Set the first three fields, and the rest to zeros. */
struct script_finder {
    unsigned input_flags;
    bool keeps_copies;
    struct warnings *warnings;

    struct number_map processes; /* by dump: a pointer */
    struct string_set paths;
    ARRAY(struct script *) scripts; /* by the number of the path; NULL if it cannot be read */
    struct tsx_entries cached;
    bool has_listed_cache;
};

/* `file` is as logged, and becomes the finder's own copy. */
struct found_script script_finder_find(struct script_finder *finder, const struct dump *dump,
                                       const char **file);
/* Whether that was asked for before. */
bool script_finder_knows(struct script_finder *finder, const struct dump *dump, const char *file);
void script_finder_free(struct script_finder *finder);

#endif
