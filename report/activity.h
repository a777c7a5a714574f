/* Judges what the time of a stack goes to. */
#ifndef REPORT_ACTIVITY_H
#define REPORT_ACTIVITY_H

#include "report/profile.h"

/* For a frame at `location` whose caller is the node `parent`, or NO_INDEX. */
enum activity activity_under(const struct profile *profile, uint32_t parent, uint32_t location);

#endif
