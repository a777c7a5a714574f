/* What a recording's features say of the machine that it was made on. */
#ifndef PERFDATA_RECORDED_HOST_H
#define PERFDATA_RECORDED_HOST_H

#include "perfdata/recording.h"

/*
 * For the sampler's recordings, which name no kernel: whether it is of this host, and its file was
 * last written at about `last_time` on this boot's monotonic clock.
 */
bool recorded_since_boot(const struct recording *recording, uint64_t last_time);

/* What `uname -m` said. One that was never finished does not say, and counts as made here. */
const char *recorded_architecture(const struct recording *recording);
/* Such as "AMD EPYC 7763", or "". */
const char *recorded_cpu_model(const struct recording *recording);

#endif
