/* The sampler leaves a running program that it would harm. */
#ifndef LIBJITSAMPLER_PRELOAD_LEAVING_H
#define LIBJITSAMPLER_PRELOAD_LEAVING_H

#include <stdbool.h>

/* Ends our threads, and gives back our memory. Call leaving_end() after the harmful step. */
void leaving_begin(void);
/* Programs also try steps that fail, and then the sampler comes back. */
void leaving_end(bool is_for_good);

/* Around mlockall(). The second takes the results of the first and of the call, and returns that.
 */
bool before_locking(void);
long after_locking(bool is_leaving, long result);
/* After a call that may have set a limit, or given up the right to ignore one. */
void leave_if_limits_are_tight(void);

#endif
