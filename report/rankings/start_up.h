/* The frames that only lead from the start of a thread to its work, and runs of mere wrappers. */
#ifndef REPORT_RANKINGS_START_UP_H
#define REPORT_RANKINGS_START_UP_H

#include "report/rankings/functions.h"

/* Takes them out of a ranking of all functions, or of all the user's, which is by definition. */
void drop_start_up(const struct profile *profile, struct ranking *ranking);

#endif
