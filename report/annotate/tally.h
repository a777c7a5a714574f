/* Where in one function its samples fell: on which lines, and at which offsets of which code. */
#ifndef REPORT_ANNOTATE_TALLY_H
#define REPORT_ANNOTATE_TALLY_H

#include "report/annotate/subject.h"

/* A sample counts once towards a total, however often its stack comes by. */
struct weight {
    struct cost self, total;
    const struct stack *counted; /* the last one */
};

struct line_tally {
    uint32_t file;
    uint32_t line;
    struct weight weight;
};

/* Time that has no line. */
struct gap_tally {
    enum tier tier;
    uint32_t inlined; /* the function whose inlined code took it, or NO_INDEX */
    struct weight weight;
};

/* In this and the next, `self` takes in the calls that were inlined. */
struct code_tally {
    uint32_t code;
    enum tier tier;
    bool is_own; /* otherwise the function was only inlined into it */
    struct weight weight;
};

struct offset_tally {
    uint32_t code;
    uint32_t offset;
    uint32_t location; /* the innermost there */
    uint32_t callee; /* the function of the costliest stack that a call there led to, or NO_INDEX */
    uint64_t callee_period;
    struct weight weight;
};

struct tally {
    uint32_t definition;
    struct weight whole;
    ARRAY(struct line_tally) lines;     /* by file and line */
    ARRAY(struct gap_tally) gaps;       /* the costliest first */
    ARRAY(struct code_tally) codes;     /* the same */
    ARRAY(struct offset_tally) offsets; /* by code and offset */
};

/* Takes all the candidates for one function. There must be one. */
struct tally tally_function(const struct profile *profile, const struct candidates *candidates);
void tally_free(struct tally *tally);

static inline void weight_add(struct weight *sum, const struct weight *weight)
{
    cost_add(&sum->self, weight->self);
    cost_add(&sum->total, weight->total);
}

#endif
