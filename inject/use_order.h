/* The order of the records that uses become. */
#ifndef INJECT_USE_ORDER_H
#define INJECT_USE_ORDER_H

#include "inject/uses.h"

/* By time. Where records of one time overlap, what became true last comes last. */
void uses_put_in_order(struct uses *uses, const struct timeline *timeline);

#endif
