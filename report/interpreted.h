/* Notices a JVM whose interpreted methods have no names. */
#ifndef REPORT_INTERPRETED_H
#define REPORT_INTERPRETED_H

#include "report/profile.h"

/* What the report should say of them, or NULL if they are named or cost little. */
const char *interpreted_methods_note(const struct profile *profile);
/* Whether it is an interpreter's frame for a function, which does not say for which. */
bool stands_for_interpreted(const struct profile *profile, uint32_t function);

#endif
