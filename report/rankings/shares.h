/* A profile's time by thread, VM state, kind of code and activity. */
#ifndef REPORT_RANKINGS_SHARES_H
#define REPORT_RANKINGS_SHARES_H

#include "report/profile.h"

struct share {
    uint32_t thread; /* stands for the rest: with the most sampled name, or with the state */
    struct cost cost;
};

struct shares {
    ARRAY(struct share) rows; /* largest first */
};

struct shares share_by_thread(const struct profile *profile);
/* Empty if the recording has no states. */
struct shares share_by_state(const struct profile *profile);
/* By the kind of the leaf frame. */
void share_by_kind(const struct profile *profile, struct cost costs[CODE_PROCESS]);
void share_by_activity(const struct profile *profile, struct cost costs[ACTIVITY_COUNT]);
/* The part of ACTIVITY_RUNTIME whose code has no names to judge it by. */
struct cost share_of_unnamed_runtime(const struct profile *profile);

#endif
