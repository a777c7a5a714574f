/*
 * Has the kernel sample beside the sampler, and fills in from that what the sampler cannot reach,
 * such as a static program. It asks for user space only, which most users may sample.
 */
#ifndef RECORD_STANDBY_STANDBY_H
#define RECORD_STANDBY_STANDBY_H

#include "record/request.h"

struct standby;

/* For a child that has yet to run exec, and its sampler's lease. NULL if the kernel refuses. */
struct standby *standby_begin(const struct record_request *request, pid_t child, int lease);
/*
 * Call it once the sampler has ended. It adds to the locked `recording`, unless that is -1, and
 * frees the standby. False if samples were lost for lack of space.
 */
bool standby_finish(struct standby *standby, int recording);

#endif
