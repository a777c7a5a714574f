/* Which function a user means. */
#ifndef REPORT_ANNOTATE_SUBJECT_H
#define REPORT_ANNOTATE_SUBJECT_H

#include "report/profile.h"

struct candidate {
    uint32_t definition;
    struct cost total;
};

struct candidates {
    ARRAY(struct candidate) list; /* the costliest first */
};

/* The sampled functions that fit the words best. Free `list.items`. */
struct candidates find_candidates(const struct profile *profile, const char *words);
/* Whether words can tell them apart. They cannot tell two builds of one file. */
bool are_several_functions(const struct profile *profile, const struct candidates *candidates);
/* The shortest words that fit one of them alone. Free the result. */
NEVER_NULL char *spell_candidate(const struct profile *profile, const struct candidates *candidates,
                                 uint32_t definition);

#endif
