/* The JavaScript functions of a V8 dump, and the source positions that each is known to hold. */
#ifndef JITDUMP_V8_FUNCTIONS_H
#define JITDUMP_V8_FUNCTIONS_H

#include "base/sort.h"
#include "base/string_set.h"
#include "jitdump/debug_entries.h"
#include "jitdump/v8_names.h"

/* A function is not taken to go on after this many lines without a position. */
#define V8_LONGEST_GAP 12u

enum v8_evidence {
    V8_START_ONLY,
    V8_LIKELY_POSITIONS, /* those near its start in its optimised code, so perhaps a callee's */
    V8_ALL_POSITIONS,    /* from its baseline code, into which nothing is inlined */
};

struct v8_function {
    const char *name; /* as in struct v8_name */
    const char *file; /* equal files have equal pointers */
    uint64_t start;
    uint64_t next_start; /* of a function in the same file, or UINT64_MAX */
    uint64_t own_end;    /* the last position that no other function claims */
    uint64_t first_run;  /* the offset of the load that shows it, or 0 */
    uint32_t claim_count;
    enum v8_evidence evidence;
    bool is_inlinable;
    bool is_hot; /* it has optimised code */
};

typedef ARRAY(struct keyed) v8_places; /* positions in order, each with a function's number */

struct v8_functions {
    ARRAY(struct v8_function) list;
    struct string_set names; /* numbered as the list is */
    struct string_set files;
    v8_places claims;
    v8_places bare_starts;    /* of the inlinable functions whose evidence is V8_START_ONLY */
    bool names_inlined_files; /* some record names two files, which older releases never do */
    /* The first two of the program's own files to run an inlinable function, or NULL. */
    const struct v8_function *first_of_file[2];
};

/* Gathered at the first call, from any thread, and kept until the dump is closed. */
const struct v8_functions *v8_functions_of(const struct dump *dump);
void v8_functions_free(struct v8_functions *functions);

/* NULL if the dump has changed since they were gathered. */
const struct v8_function *v8_function_named(const struct v8_functions *functions, const char *name);
/* Whether it is part of Node, rather than of the program. */
bool v8_function_is_internal(const struct v8_function *function);

#endif
