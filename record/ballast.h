/*
 * The kernel charges a profiler's buffers to an allowance of its user, and only the rest to its own
 * limit on locked memory. The command may need that allowance, for a profiler of its own or for
 * io_uring. So ballast fills it while our buffers are mapped, and is then dropped.
 */
#ifndef RECORD_BALLAST_H
#define RECORD_BALLAST_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/uio.h>

#include "base/array.h"

#define USUAL_BUFFER (512u << 10) /* the allowance has room for one such for each CPU */

/* All zeros is none. */
struct ballast {
    ARRAY(struct iovec) mappings;
    FILE *turn; /* locked, or NULL */
};

/*
 * For buffers that take up at least this much for each CPU. What the own limit lacks for them stays
 * free. If that is more than the command could spare, there is no ballast.
 */
struct ballast ballast_take(size_t least_for_each_cpu);
void ballast_drop(struct ballast *ballast);

/* Whether there would be ballast for such buffers. */
bool ballast_helps(size_t least_for_each_cpu);
/* What a buffer with `size` bytes for records takes up. */
size_t buffer_footprint(size_t size);

#endif
