/* The page of a comparison. That of one profile is among the exports. */
#ifndef REPORT_PAGE_PAGE_H
#define REPORT_PAGE_PAGE_H

#include <stdio.h>

#include "report/profile.h"

struct page_run {
    const struct profile *profile;
    /* By definition. Those with one number, in either run, are one function. NO_INDEX is none. */
    const uint32_t *matches;
};

/* One HTML page that needs no other file. The caller checks the stream for errors. */
void page_write_comparison(struct page_run before, struct page_run after, FILE *out);

#endif
