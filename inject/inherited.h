/*
 * The children of a prefork server may need millions of uses, for the same few functions. So each
 * function gets one use that stands in for them, and each child only a list of numbers.
 */
#ifndef INJECT_INHERITED_H
#define INJECT_INHERITED_H

#include "inject/uses.h"

#define STAND_IN_PROCESS NO_INDEX

struct heir {
    ARRAY(uint64_t) needs; /* a mapping in the high half and a placement in the low; may repeat */
};

/* All zeros takes nothing. */
struct inherited {
    ARRAY(struct heir) by_process;
    ARRAY(uint64_t) samples;      /* by placement; empty unless a child has needs */
    struct number_map left_alone; /* the starts and ends of findings in children that need no use */
};

void inherited_begin(struct inherited *inherited, const struct timeline *timeline);
/* False unless the use is of a whole function that a fork passed on. Its samples come later. */
bool inherited_take(struct inherited *inherited, const struct timeline *timeline,
                    const struct use *use);
void inherited_leave_alone(struct inherited *inherited, const struct timeline *timeline,
                           uint32_t process, const struct span_bounds *bounds);
/* Empties `from`. */
void inherited_merge(struct inherited *into, struct inherited *from);
void inherited_add_stand_ins(const struct inherited *inherited, struct uses *uses);
void inherited_free(struct inherited *inherited);

#endif
