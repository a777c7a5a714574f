/* A profile as one run of numbers, which viewer/profile.js reads in the same order. */
#ifndef REPORT_PAGE_PACKING_H
#define REPORT_PAGE_PACKING_H

#include "base/buffer.h"
#include "report/page/page.h"

/* The profiles of a page share its functions. All zeros is an empty list. */
struct page_functions {
    uint32_t count;
    struct number_map by_match; /* an index plus one */
};

/* Free `numbers.items` and `strings.items`. */
struct packed {
    struct buffer numbers;
    ARRAY(uint32_t) strings; /* the profile's, in the order in which the numbers count them */
    uint64_t period_unit;
    uint64_t tick_length;
    int64_t first_compilation; /* in microseconds, as the others are counted from it */
};

/* Without `run.matches`, each definition is a function of its own. */
struct packed pack_profile(struct page_run run, struct page_functions *functions);

#endif
