/* The user's own functions, to which all else that runs under them can be charged. */
#ifndef REPORT_OWN_CODE_H
#define REPORT_OWN_CODE_H

#include "report/profile.h"

/* By function. Code that may be the user's, but has no name, counts too. Free the result. */
NEVER_NULL bool *list_own_functions(const struct profile *profile);
/* A process, a cut and time that was not sampled are no code, and stay in every stack. */
bool is_label(const struct profile *profile, uint32_t function);
/* The activity that names a stack with none of them. */
enum activity stand_in_activity(enum activity activity);
/* Takes all other code out of the stacks. One that had none of them ends in its activity. */
void keep_own_functions(struct profile *profile);

#endif
