/* A function of one run, as it is looked for in the other. */
#ifndef REPORT_COMPARE_CANDIDATE_H
#define REPORT_COMPARE_CANDIDATE_H

#include "base/string_set.h"

enum side {
    BEFORE,
    AFTER,
    SIDE_COUNT,
};

static const char *const side_names[SIDE_COUNT] = {[BEFORE] = "before", [AFTER] = "after"};

struct candidate {
    enum side side;
    uint32_t path;         /* of its source or its binary, among the texts; "" if it has none */
    uint32_t name;         /* among the texts */
    uint32_t variant;      /* among the texts: a signature or a hash, which an edit may change */
    uint32_t line, column; /* where it begins, or 0 */
    bool is_anonymous;
    bool is_faint; /* it has so few samples that the other run may have none by chance */

    uint32_t file;  /* from match_files(): equal for what is one file in both runs */
    uint32_t match; /* from match_functions(): the index of one candidate, which stands for all
                       that belong together */
    bool is_pooled; /* its match holds several functions that could not be told apart */
};

/* All zeros is an empty list. */
struct candidates {
    ARRAY(struct candidate) list;
    struct string_set texts;
};

/* A file is the same in another folder, or under another name, if it has the same functions. */
void match_files(struct candidates *candidates);
/* Comes after that. */
void match_functions(struct candidates *candidates);

#endif
