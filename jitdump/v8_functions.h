/* The JavaScript functions of a V8 dump, and the source positions that each is known to hold. */
#ifndef JITDUMP_V8_FUNCTIONS_H
#define JITDUMP_V8_FUNCTIONS_H

#include "base/sort.h"
#include "base/string_set.h"
#include "jitdump/debug_entries.h"
#include "jitdump/v8_claims.h"
#include "jitdump/v8_landmarks.h"
#include "jitdump/v8_names.h"

/* A function that is small enough to inline is taken to have at most this many lines. */
#define V8_MOST_INLINED_LINES 64u

enum v8_evidence {
    V8_START_ONLY,
    V8_LIKELY_POSITIONS, /* those near its start in its optimised code, so perhaps a callee's */
    V8_ALL_POSITIONS,    /* from its baseline code, into which nothing is inlined */
};

struct v8_function {
    const char *name; /* as in struct v8_name */
    const char *file; /* equal files have equal pointers */
    uint64_t start;
    uint64_t reach;     /* without baseline code: the first position that it is unlikely to have */
    uint32_t first_run; /* the number of the load that shows it, plus one, or 0 */
    uint32_t landmarks; /* their number; the first are empty */
    uint32_t claim_count;
    uint8_t evidence;      /* enum v8_evidence */
    uint8_t closure_tiers; /* a bit for each tier in which its code has the mark "'" */
    bool is_inlinable;
    bool is_hot; /* it has optimised code */
};

typedef ARRAY(struct keyed) v8_places; /* positions, each with a function's number */

struct v8_functions {
    ARRAY(struct v8_function) list;
    struct string_set names; /* numbered as the list is */
    struct string_set files;
    struct v8_claims claims;
    ARRAY(struct v8_landmarks) landmarks; /* of the functions that have no baseline code */
    v8_places bare_starts;    /* in order: of the inlinable functions that have no baseline code */
    bool names_inlined_files; /* as far as known: older releases name only the outer file */
    /* The first two of the program's own files to run an inlinable function, or NULL. */
    const struct v8_function *first_of_file[2];
    const char *_Atomic *frame_names; /* two for each function, made when first needed */
};

/* Gathered at the first call, from any thread, and kept until the dump is closed. */
const struct v8_functions *v8_functions_of(const struct dump *dump);
void v8_functions_free(struct v8_functions *functions);

/* NULL if the dump has changed since they were gathered. */
const struct v8_function *v8_function_named(const struct v8_functions *functions, const char *name);
/* The name that its own code has, or would have, in an optimising tier. */
const char *v8_function_frame_name(const struct dump *dump, const struct v8_functions *functions,
                                   const struct v8_function *function, enum v8_tier tier);
/* Whether it is part of Node, rather than of the program. */
bool v8_function_is_internal(const struct v8_function *function);
/* Whether the program had run functions of this file only, before the load with this number. */
bool v8_file_was_alone(const struct v8_functions *functions, const char *file, size_t load);

#endif
