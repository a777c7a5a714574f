/* A profile's stacks, merged by function: the boxes of a flame graph. */
#ifndef REPORT_CALL_TREE_H
#define REPORT_CALL_TREE_H

#include "report/profile.h"

struct call {
    uint32_t depth;    /* 0 for a process */
    uint32_t function; /* that stands for its group */
    bool is_inlined;
    struct cost total;
    struct cost self;
    uint32_t place;      /* the function's hottest line here, with its callees */
    uint32_t call_place; /* the line in the caller that most of the cost came through */
};

typedef void call_visitor(void *context, const struct call *call);

/* Visits each call before its callees, and those in the order of their names. */
void call_tree_walk(const struct profile *profile, enum grouping grouping, call_visitor *visit,
                    void *context);

#endif
