/* Rankings by definition, as tables on standard output. */
#ifndef CLI_SUMMARY_RANKING_TABLES_H
#define CLI_SUMMARY_RANKING_TABLES_H

#include "report/rankings/functions.h"

void print_heading(const char *text);
double percent_of_profile(const struct profile *profile, struct cost cost);
/* Its name and then its source, which begins after `width` bytes. Free the result. */
NEVER_NULL char *function_with_source(const struct profile *profile, uint32_t function, int width);

/* The first `top` rows. One of the user's functions alone has tiers, and no modules. */
void print_functions(const struct profile *profile, struct ranking ranking,
                     struct ranking_style style, size_t top);
/* A table of lines or callers for each subject, whose name follows `heading`. */
void print_by_subject(const struct profile *profile, const struct ranking *ranking,
                      const char *heading, enum ranking_order order, size_t top);

#endif
