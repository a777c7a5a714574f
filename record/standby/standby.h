/*
 * Has the kernel sample beside the sampler, and fills in from that what the sampler cannot reach,
 * such as a static program. It asks for user space only, which most users may sample.
 */
#ifndef RECORD_STANDBY_STANDBY_H
#define RECORD_STANDBY_STANDBY_H

#include "base/files/output_directory.h"
#include "record/request.h"
#include "record/standby/merge.h"

struct standby;

/* For a child that has yet to run exec, its sampler's lease and the run's folder. NULL if refused.
 */
struct standby *standby_begin(const struct record_request *request, pid_t child, int lease,
                              const struct output_directory *folder);
/*
 * Call it once the sampler has ended. It adds to the locked `recording` at `path`, unless that is
 * -1, and frees the standby.
 */
struct standby_losses standby_finish(struct standby *standby, const char *path, int recording);

#endif
